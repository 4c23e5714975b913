import re

import pytest
from fastapi.openapi.models import OpenAPI
from jsonschema import Draft202012Validator

from service.structured import FIELD_NAMES

BATCH = {"texts": ["Prager Straße 8, 01069 Dresden", {"text": "75001", "country_hint": "fr"}, "", "x" * 1001, "?"]}


@pytest.fixture(scope="module")
def document(client):
    return client.get("/openapi.json").json()


def faults(document, schema, value):
    """Stricter than the document, which lets answers grow: here a field that it does not describe is a fault."""
    schemas = document["components"]["schemas"]
    closed = {name: definition | {"additionalProperties": False} for name, definition in schemas.items()}
    validator = Draft202012Validator(schema | {"components": {"schemas": closed}})
    return [error.message for error in validator.iter_errors(value)]


def test_the_document_is_openapi_and_lists_every_endpoint(document):
    paths = OpenAPI.model_validate(document).paths
    batches, probes = {"/parse/batch", "/geocode/batch"}, {"/health", "/ready"}
    assert set(paths) == {"/parse", "/geocode", "/reverse", "/autocomplete"} | batches | probes


@pytest.mark.parametrize(
    ("method", "path", "arguments", "status"),
    [
        ("post", "/parse", {"json": {"text": "PO Box 123, Burlington, VT 05401"}}, "200"),
        ("post", "/parse/batch", {"json": BATCH}, "200"),
        ("post", "/geocode/batch", {"json": BATCH | {"limit": 3}}, "200"),
        ("get", "/geocode", {"params": {"q": "Georgia"}}, "200"),
        ("get", "/geocode", {"params": {"locality": "Lyon", "debug": "true"}}, "200"),
        ("get", "/reverse", {"params": {"lat": 45.76, "lon": 4.84}}, "200"),
        ("get", "/health", {}, "200"),
        ("get", "/ready", {}, "200"),
        ("get", "/geocode", {}, "4XX"),
        ("post", "/parse", {"content": "{"}, "4XX"),
    ],
)
def test_real_answers_fit_the_document(client, document, method, path, arguments, status):
    reply = client.request(method, path, **arguments)
    assert str(reply.status_code)[0] == status[0]
    content = document["paths"][path][method]["responses"][status]["content"]
    assert faults(document, content[reply.headers["content-type"]]["schema"], reply.json()) == []


@pytest.mark.parametrize("path", ["/parse", "/parse/batch", "/geocode/batch"])
def test_the_example_request_fits_the_document_and_gets_the_example_answer(client, document, path):
    operation = document["paths"][path]["post"]
    schemas = [
        part["content"]["application/json"]["schema"]
        for part in (operation["requestBody"], operation["responses"]["200"])
    ]
    [request], [answer] = (document["components"]["schemas"][s["$ref"].split("/")[-1]]["examples"] for s in schemas)
    assert faults(document, schemas[0], request) == []
    assert client.post(path, json=request).json() == answer


def test_the_query_parameters_are_typed(document):
    types = {each["name"]: each["schema"]["type"] for each in document["paths"]["/geocode"]["get"]["parameters"]}
    strings = dict.fromkeys(
        ["q", *FIELD_NAMES, "country", "country_hint", "lang", "layers", "bbox", "circle"], "string"
    )
    switches = dict.fromkeys(["debug", "normalize"], "boolean")
    assert types == strings | switches | {"limit": "integer", "lat": "number", "lon": "number"}


def test_the_docs_page_loads_everything_from_the_server_itself(client):
    page = client.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert "//" not in page
    assert '"validatorUrl": null' in page
    assert {client.get(asset).status_code for asset in assets} == {200}
