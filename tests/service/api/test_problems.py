import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.limits import MAX_BATCH_BODY_BYTES, MAX_BODY_BYTES

NAMES = st.sampled_from(["text", "texts", "limit", "country", "country_hint", "lat", "lon", "lang"]) | st.text()
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda values: st.lists(values) | st.dictionaries(NAMES, values),
    max_leaves=8,
)


def assert_problem(reply, status, cause):
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    problem = reply.json()
    assert list(problem) == ["type", "title", "status", "detail"]
    assert problem["status"] == status
    assert cause in problem["detail"]


@pytest.mark.parametrize("path", ["/parse", "/parse/batch", "/geocode/batch"])
@pytest.mark.parametrize(
    "body",
    [b"", b'{"text": ', b"text=Paris", b'{"text": "\xff"}', rb'{"text": "\ud800"}', b'{"lat": NaN}', b"[" * 5000],
    ids=["empty", "cut", "form", "latin-1", "surrogate", "nan", "deep"],
)
def test_a_body_that_is_not_json(client, path, body):
    assert_problem(client.post(path, content=body), 400, "not valid JSON in UTF-8")


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/parse", ["Paris"], "should be a JSON object"),
        ("/parse", {}, "text: Field required"),
        ("/parse", {"text": 75001}, "text: Input should be a valid string"),
        ("/parse", {"text": ""}, "empty"),
        ("/parse", {"text": "x" * 1001}, "1001 characters"),
        ("/parse", {"text": "x", "country_hint": "UK"}, "country_hint: 'UK' is not"),
        ("/parse", {"text": "x", "country_hint": "ß"}, "country_hint: 'ß' is not"),
        ("/parse", {"text": "x", "countryHint": "US"}, "Did you mean 'country_hint'?"),
        ("/parse?country_hint=US", {"text": "x"}, "in the JSON body"),
        ("/parse/batch", {"texts": "Paris"}, "texts: Input should be a JSON array"),
        ("/parse/batch", {"texts": ["x"] * 1001}, "may have 1000 texts, and this one has 1001"),
        ("/parse/batch", {"texts": ["x", None]}, "texts[1]: Input should be a string, or an object"),
        ("/parse/batch", {"texts": [{"txt": "x"}]}, "texts[0]: Unknown name 'txt'. Did you mean 'text'?"),
        ("/parse/batch", {"texts": [], "limit": 1}, "The known names are country_hint, normalize, texts."),
        ("/geocode/batch", {"texts": [], "bbox": "1," * 501}, "An option may have 1000 characters"),
        ("/geocode/batch", {"texts": [{"text": "x", "country": "fr," * 400}]}, "An option may have 1000 characters"),
        ("/geocode/batch", {"texts": [], "limit": "2"}, "limit: Input should be a valid integer"),
        ("/geocode/batch", {"texts": [], "lat": True, "lon": 0}, "lat: Input should be a valid number"),
        ("/geocode/batch", {"texts": [{"text": "x", "lon": 2}]}, "texts[0]: lat and lon must be given together"),
        ("/geocode/batch", {"texts": [{"text": "x", "country": "ZZ"}]}, "texts[0].country: 'ZZ' is not"),
    ],
)
def test_an_invalid_body(client, path, body, cause):
    assert_problem(client.post(path, json=body), 422, cause)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "q is required"),
        ("q=", "empty"),
        pytest.param("q=" + "x" * 1001, "1001 characters", id="long"),
        ("q=x&q=y", "'q' is given more than once"),
        ("q=x&limt=2", "Did you mean 'limit'?"),
        ("q=x&limit=0", "limit: Input should be greater than or equal to 1"),
        ("q=x&limit=51", "limit: Input should be less than or equal to 50"),
        ("q=x&limit=many", "limit: Input should be a valid integer"),
        ("q=x&lat=1", "lat and lon must be given together"),
        ("q=x&lat=nan&lon=0", "lat: Input should be a finite number"),
        ("q=x&lat=0&lon=inf", "lon: Input should be a finite number"),
        ("q=x&lat=91&lon=0", "lat: Input should be less than or equal to 90"),
        ("q=x&lat=0&lon=-181", "lon: Input should be greater than or equal to -180"),
        ("q=x&country=fr,USA", "country: 'USA' is not"),
        ("q=x&lang=french", "lang: 'french' is not a language tag"),
    ],
)
def test_an_invalid_query(client, query, cause):
    assert_problem(client.get(f"/geocode?{query}"), 422, cause)


@pytest.mark.parametrize("text", ["K%F6ln", "%ED%A0%80"], ids=["latin-1", "surrogate"])
def test_a_query_that_is_not_utf8(client, text):
    assert_problem(client.get(f"/geocode?q={text}"), 400, "not valid UTF-8")


@pytest.mark.parametrize("path", ["/nowhere", "/geocode/?q=Paris"])
def test_an_unknown_path(client, path):
    assert_problem(client.get(path), 404, "/docs")


def test_a_wrong_method(client):
    reply = client.get("/parse")
    assert_problem(reply, 405, "takes POST, not GET")
    assert reply.headers["allow"] == "POST"


def test_a_chunked_body_past_the_bound(client):
    assert_problem(client.post("/parse", content=iter([b" " * MAX_BODY_BYTES, b"{}"])), 413, "too large")


def test_a_huge_body_is_refused_before_it_is_sent(server):
    headers = f"Host: test\r\nConnection: close\r\nContent-Length: {MAX_BATCH_BODY_BYTES + 1}\r\n"
    assert server.send_raw(f"POST /parse/batch HTTP/1.1\r\n{headers}\r\n").startswith("HTTP/1.1 413")


@pytest.mark.parametrize("text", ["Köln", "New York"])
def test_a_url_that_is_not_percent_encoded(server, text):
    head, body = server.send_raw(f"GET /geocode?q={text} HTTP/1.1\r\nHost: test\r\n\r\n").split("\r\n\r\n")
    assert head.startswith("HTTP/1.1 400 Bad Request\r\ncontent-type: application/problem+json")
    assert "percent-encoded" in json.loads(body)["detail"]


def test_the_largest_batch_fits_the_bound_in_its_longest_spelling(client):
    body = json.dumps({"texts": [{"text": "😀" * 1000, "country_hint": "US"}] * 1000}, indent=4)
    results = client.post("/parse/batch", content=body).json()["results"]
    assert ["error" in result for result in results] == [False] * 1000


def test_a_byte_order_mark_and_a_missing_content_type_are_forgiven(client):
    assert client.post("/parse", content='{"text": "Köln"}'.encode("utf-8-sig")).json()["text"] == "Köln"


@given(st.sampled_from(["/parse", "/parse/batch", "/geocode/batch"]), st.dictionaries(NAMES, JSON_VALUES))
def test_no_body_is_a_server_error(client, path, body):
    assert client.post(path, content=json.dumps(body)).status_code in (200, 400, 422)
