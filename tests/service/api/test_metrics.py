from prometheus_client.parser import text_string_to_metric_families


def test_requests_results_and_confidences_are_counted(server):
    before = server.metrics()
    server.client.post("/parse", json={"text": "Paris"})
    server.client.get("/geocode", params={"q": "Tbilisi, Georgia"})
    server.client.post("/geocode/batch", json={"texts": ["Lyon, France", "?", ""]})
    server.client.get("/geocode")
    server.client.get("/12-High-Street")
    added = {name: value - before.get(name, 0) for name, value in server.metrics().items()}
    expected = {
        'waypost_requests_total{route="/geocode",status="200"}': 1,
        'waypost_requests_total{route="/geocode",status="422"}': 1,
        'waypost_requests_total{route="other",status="404"}': 1,
        'waypost_request_duration_seconds_bucket{le="+Inf",route="/geocode"}': 2,
        'waypost_results_total{layer="locality"}': 2,
        'waypost_results_total{layer="none"}': 1,
        'waypost_confidence_count{of="parse"}': 4,
        'waypost_confidence_count{of="place"}': 2,
        "waypost_gathered_requests_count": 2,
    }
    assert {name: added[name] for name in expected} == expected
    assert 0 < added['waypost_confidence_sum{of="place"}'] <= 2


def test_prometheus_can_read_what_is_in_use(client):
    families = {family.name: family for family in text_string_to_metric_families(client.get("/metrics").text)}
    [info] = families["waypost_info"].samples
    assert info.labels.keys() == {"version", "model", "gazetteer", "gazetteer_bytes", "device"}
    assert info.labels["device"] == "cpu"
