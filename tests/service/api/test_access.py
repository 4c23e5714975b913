"""A server as it stands behind a proxy: keys, CORS, a path prefix and forwarded headers."""

import json

import pytest

from tests.server import running_server, wait_until
from tests.service.api.test_problems import assert_problem

KEY = {"X-API-Key": "first"}
SITE = "https://shop.example"
PROXY = "127.0.0.1"


@pytest.fixture(scope="module")
def guarded():
    flags = "--cors-origins", f"{SITE}/", "--path-prefix", "/geo/", "--trusted-proxies", f"{PROXY},10.0.0.0/8"
    with running_server(*flags, WAYPOST_API_KEYS="first, se+cond=\n") as running:
        yield running


def log_line(server, reply):
    wanted = f'"request_id":"{reply.headers["x-request-id"]}"'
    wait_until(lambda: wanted in server.log_file.read_text())
    return next(json.loads(line) for line in server.log_file.read_text().splitlines() if wanted in line)


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ("", KEY),
        ("", {"Authorization": "bearer se+cond="}),
        ("&api_key=first", {}),
        ("&key=se%2Bcond%3D", {}),
        ("&key=first", {"Authorization": "Basic b3RoZXI6"}),
    ],
)
def test_a_key_may_come_in_a_header_or_the_query(guarded, query, headers):
    assert guarded.client.get(f"/geocode?q=Paris{query}", headers=headers).json()["parse"]["text"] == "Paris"


def test_a_key_in_the_query_is_no_option_of_a_post(guarded, client):
    for each in (guarded.client, client):
        assert each.post("/parse?api_key=first", json={"text": "Paris"}).status_code == 200


@pytest.mark.parametrize(
    "path", ["/geocode", "/geo/geocode", "/%67eocode", "/parse/batch", "/pelias/v1/search", "/libpostal/x", "/nowhere"]
)
def test_a_request_without_a_known_key_is_refused(guarded, path):
    assert_problem(reply := guarded.client.get(path), 401, "needs an API key")
    assert reply.headers["www-authenticate"] == "Bearer"
    for key in ("", "firs", "first,", "FIRST"):
        assert_problem(guarded.client.get(path, params={"key": key}), 401, "not known")


@pytest.mark.parametrize("path", ["/health", "/ready", "/metrics", "/docs", "/openapi.json", "/"])
def test_what_needs_no_key_with_or_without_the_prefix(guarded, path):
    assert [guarded.client.get(prefix + path).status_code for prefix in ("", "/geo")] == [200, 200]


def test_the_bare_prefix_leads_to_the_page(guarded):
    assert guarded.client.get("/geo").headers["location"] == "/geo/"


def test_the_document_names_the_prefix_and_the_keys(guarded, client):
    document = guarded.client.get("/openapi.json").json()
    assert document["servers"] == [{"url": "/geo"}]
    assert "security" in document["paths"]["/geocode"]["get"]
    assert "security" not in document["paths"]["/health"]["get"]
    assert "security" not in client.get("/openapi.json").text


def test_only_a_listed_origin_may_read_answers_and_errors(guarded, client):
    def allowed(client, origin, **headers):
        reply = client.get("/geocode?q=Paris", headers={"Origin": origin} | headers)
        return reply.headers.get("access-control-allow-origin")

    assert allowed(guarded.client, SITE, **KEY) == allowed(guarded.client, SITE) == SITE
    assert allowed(guarded.client, "https://other.example", **KEY) is allowed(client, SITE) is None


def test_a_preflight_needs_no_key(guarded):
    asked = {"Origin": SITE, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-api-key"}
    reply = guarded.client.options("/geo/parse", headers=asked)
    assert (reply.status_code, reply.headers["access-control-allow-headers"]) == (200, "x-api-key")


FORWARDED = {
    "X-Forwarded-For": "198.51.100.1, 203.0.113.7, 10.1.2.3",
    "X-Forwarded-Prefix": "/other",
    "X-Request-ID": "from-the-proxy",
}


def test_a_trusted_proxy_is_believed_up_to_the_first_stranger(guarded):
    reply = guarded.client.get("/other/openapi.json", headers=FORWARDED)
    line = log_line(guarded, reply)
    assert reply.json()["servers"] == [{"url": "/other"}]
    assert (line["request_id"], line["client"], line["route"]) == ("from-the-proxy", "203.0.113.7", "/openapi.json")


def test_no_one_is_believed_by_default(server):
    reply = server.client.get("/openapi.json", headers=FORWARDED)
    line = log_line(server, reply)
    assert "servers" not in reply.json()
    assert line["client"] == "127.0.0.1" and line["request_id"] != "from-the-proxy"


def test_malformed_forwarded_headers_are_ignored(guarded):
    headers = dict.fromkeys(FORWARDED, "/'><script> 12 High St")
    reply = guarded.client.get("/docs", headers=headers)
    assert "High St" not in reply.text + str(log_line(guarded, reply))
