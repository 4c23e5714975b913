"""Describes the endpoints in OpenAPI, from the same types that check requests and shape answers."""

from collections.abc import Collection
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from service import answers, inputs, operations
from service.api import problems
from service.limits import BATCH_LIMIT

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parser

_REFERENCE = "#/components/schemas/{model}"
_KEY_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "query": {"type": "apiKey", "in": "query", "name": "api_key"},
}
_PORTLAND = "6220 SE Salmon St Apt 4B, Portland OR 97215"
_LONDON = "10 Downing Street, London SW1A 2AA"
_BATCH = {"texts": [_LONDON, {"text": "75001", "country_hint": "FR"}, ""]}


def describe(operation_id: str, answer: type, *, body: type | None = None, query: type | None = None) -> dict[str, Any]:
    """The arguments of a route decorator, for an endpoint that reads and writes these types itself."""
    responses: dict[int | str, Any] = {HTTPStatus.OK.value: {"description": "The answer.", **_content(answer)}}
    extra: dict[str, Any] = {}
    if body:
        extra["requestBody"] = {"required": True, **_content(body)}
    if query:
        extra["parameters"] = _parameters(query)
    problem = _content(answers.Problem, problems.MEDIA_TYPE)
    if body or query:
        refused = "The request is malformed (400), without a known key (401), too large (413) or invalid (422)."
        responses["4XX"] = {"description": refused, **problem}
    responses["5XX"] = {"description": "The server is at fault (500), or overloaded or stopping (503).", **problem}
    return {"operation_id": operation_id, "responses": responses, "openapi_extra": extra}


def openapi_document(
    app: FastAPI, parser: "Parser", resolver: "Resolver", keyed_paths: Collection[str]
) -> dict[str, Any]:
    examples = _examples(parser, resolver)
    _, definitions = TypeAdapter.json_schemas(
        [(shape, "validation", TypeAdapter(shape)) for shape in examples], ref_template=_REFERENCE
    )
    schemas = definitions["$defs"]
    for shape, example in examples.items():
        schemas[shape.__name__]["examples"] = [example]
    document = FastAPI.openapi(app) | {"components": {"schemas": schemas}}
    for path in document["paths"].keys() & keyed_paths:
        document["components"]["securitySchemes"] = _KEY_SCHEMES
        for operation in document["paths"][path].values():
            operation["security"] = [{name: []} for name in _KEY_SCHEMES]
    return document


def _examples(parser: "Parser", resolver: "Resolver") -> dict[type, object]:
    """Every type that an endpoint names. The example answers are real ones, so they cannot go stale."""
    batch = inputs.batch_items(_BATCH)
    places = operations.geocode(parser, resolver, batch, BATCH_LIMIT)
    return {
        inputs.ParseRequest: {"text": _PORTLAND},
        inputs.ParseBatchRequest: _BATCH,
        inputs.GeocodeBatchRequest: _BATCH,
        answers.ParseAnswer: operations.parse(parser, [{"text": _PORTLAND}])[0],
        answers.GeocodeAnswer: places[0],
        answers.ParseBatchAnswer: {"results": operations.parse(parser, batch)},
        answers.GeocodeBatchAnswer: {"results": places},
        answers.PlacesAnswer: operations.reverse(resolver, {"lat": 51.05, "lon": 13.74, "limit": 1}),
        answers.Health: {"status": "ok"},
        answers.Readiness: {"status": "ready", "device": parser.device},
        answers.Problem: problems.problem(HTTPStatus.UNPROCESSABLE_ENTITY, "lat and lon must be given together."),
    }


def _content(shape: type, media_type: str = "application/json") -> dict[str, Any]:
    return {"content": {media_type: {"schema": {"$ref": _REFERENCE.format(model=shape.__name__)}}}}


def _parameters(shape: type) -> list[dict[str, Any]]:
    schema = TypeAdapter(shape).json_schema()
    parameters = [
        {
            "name": name,
            "in": "query",
            "required": name in schema.get("required", ()),
            "description": field.pop("description"),
            # A query string cannot say null, which is the other half of each option's type.
            "schema": field.get("anyOf", [field])[0],
            **({"example": _LONDON} if name == "q" else {}),
        }
        for name, field in schema["properties"].items()
    ]
    return sorted(parameters, key=lambda parameter: not parameter["required"] and parameter["name"] != "q")
