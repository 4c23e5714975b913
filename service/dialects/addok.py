"""The API of addok and the French BAN, but for the CSV uploads."""

from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from service.answers import Feature
from service.api.wire import JsonResponse
from service.dialects import asking, credits
from service.dialects.addok_places import (
    MAX_QUERY_LENGTH,
    NO_CITYCODES,
    in_postcode,
    layers_filter,
    properties,
    search_item,
)
from service.dialects.dialect import Dialect
from service.dialects.parameters import Parameters
from service.dialects.places import known, with_properties
from service.errors import InvalidRequest
from service.limits import MAX_LIMIT

_SEARCH_LIMIT, _REVERSE_LIMIT, _MOST_ASKED = 5, 1, 100
_ON, _OFF = ("1", "true", "on", "yes"), ("0", "false", "off", "no")


def _refusal(_: Request, status: int, detail: str) -> Response:
    return JsonResponse({"title": HTTPStatus(status).phrase, "description": detail}, status)


dialect = Dialect("/addok", _refusal)


@dialect.endpoint("/search")
async def search(request: Request) -> Response:
    query = Parameters(request)
    text, limit = query.required_text("q"), _limit(query, _SEARCH_LIMIT)
    if len(text) > MAX_QUERY_LENGTH:
        detail = f"q is too long: it has {len(text)} characters, and may have {MAX_QUERY_LENGTH}."
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
    item = search_item(text, limit, *_filters(query)) | query.point()
    if query.choice("autocomplete", _ON + _OFF, "1") in _ON:
        found = await asking.search_as_typed(request, item)
    else:
        found = (await asking.geocode(request, item))["features"]
    return _answer(request, query, found, limit, text)


@dialect.endpoint("/reverse")
async def reverse(request: Request) -> Response:
    query = Parameters(request)
    limit, (kind, postcode) = _limit(query, _REVERSE_LIMIT), _filters(query)
    options = {"limit": MAX_LIMIT if postcode else min(limit, MAX_LIMIT), "layers": layers_filter(kind)}
    return _answer(request, query, await asking.reverse(request, query.point(is_required=True) | options), limit)


def _limit(query: Parameters, default: int) -> int:
    if not 1 <= (limit := query.integer("limit", default)) <= _MOST_ASKED:
        raise InvalidRequest(f"limit must be from 1 to {_MOST_ASKED}.")
    return limit


def _filters(query: Parameters) -> tuple[str, str]:
    if query.text("citycode") or query.text("depcode"):
        raise InvalidRequest(NO_CITYCODES)
    return query.text("type"), query.text("postcode")


def _answer(request: Request, query: Parameters, found: list[Feature], limit: int, text: str | None = None) -> Response:
    kept = in_postcode(found, query.text("postcode"))[:limit]
    body: dict[str, Any] = {
        "type": "FeatureCollection",
        "version": "draft",
        "features": [with_properties(feature, properties(feature)) for feature in kept],
        "attribution": credits.ENGINE,
        "licence": credits.licence(request),
        "query": text,
        "limit": limit,
    }
    return JsonResponse(known(body))
