"""Pelias' API."""

import re
import time
from collections.abc import Callable, Iterable
from typing import Any

from fastapi import Request, Response
from starlette.responses import PlainTextResponse

from service import operations
from service.answers import Feature
from service.api.wire import JsonResponse
from service.dialects import asking, credits
from service.dialects.dialect import Dialect
from service.dialects.parameters import quoted
from service.dialects.pelias_places import as_found, as_nearby, from_focus, parsed_text, pelias_feature
from service.dialects.pelias_query import PeliasQuery
from service.errors import InvalidRequest

_STRUCTURED = "venue", "address", "neighbourhood", "borough", "locality", "county", "region", "postalcode", "country"
# The keys of streets, houses and some villages end in a position, which holds a comma.
_ID = re.compile(r"[^,@]*@[-0-9.]+,[-0-9.]+|[^,]+")
_ID_PARTS = 3


def _refusal(request: Request, status: int, detail: str) -> Response:
    return JsonResponse(_envelope(request, {}, [], errors=[detail]), status)


dialect = Dialect("/pelias", _refusal)


@dialect.endpoint("/v1/search")
async def search(request: Request) -> Response:
    query = PeliasQuery(request)
    return await _search(request, query, {"text": query.search_text()})


@dialect.endpoint("/v1/search/structured")
async def search_structured(request: Request) -> Response:
    query = PeliasQuery(request)
    venue, address, neighbourhood, borough, *wider = map(query.text, _STRUCTURED)
    if not (fields := asking.structured([venue, address], neighbourhood or borough, *wider)):
        raise InvalidRequest(f"At least one of these is required: {', '.join(_STRUCTURED)}.")
    return await _search(request, query, fields)


@dialect.endpoint("/v1/autocomplete")
async def autocomplete(request: Request) -> Response:
    query = PeliasQuery(request)
    found = await asking.autocomplete(request, {"text": query.search_text(), **query.search_options()})
    return _answer(request, query, found, lambda feature: from_focus(feature, query.focus))


@dialect.endpoint("/v1/reverse")
async def reverse(request: Request) -> Response:
    query = PeliasQuery(request)
    item = query.point("point.lat", "point.lon", is_required=True) | query.options()
    return _answer(request, query, await asking.reverse_within(request, item, query.reverse_radius()), as_nearby)


@dialect.endpoint("/v1/place")
async def place(request: Request) -> Response:
    query = PeliasQuery(request)
    ids = [gid.strip() for gid in _ID.findall(query.required_text("ids"))]
    for gid in ids:
        if sum(map(bool, gid.split(":", _ID_PARTS - 1))) < _ID_PARTS:
            raise InvalidRequest(f"ids: {quoted(gid)} is not of the form source:layer:id.")
    found = operations.places_by_id(request.state.resolver, list(dict.fromkeys(ids)), query.lang)
    return _answer(request, query, found, lambda _: {})


@dialect.endpoint("/status")
async def status(_: Request) -> Response:
    return PlainTextResponse("status: ok")


async def _search(request: Request, query: PeliasQuery, address: dict[str, str]) -> Response:
    answer = await asking.geocode(request, address | query.search_options())
    query.cleaned["parsed_text"] = parsed_text(answer["parse"])
    return _answer(request, query, answer["features"], lambda found: as_found(found) | from_focus(found, query.focus))


def _answer(
    request: Request, query: PeliasQuery, found: list[Feature], more: Callable[[Feature], dict[str, Any]]
) -> Response:
    features = [pelias_feature(own, asking.areas_around(request, own), more(own)) for own in query.kept(found)]
    body = _envelope(request, query.cleaned, features, warnings=query.all_warnings())
    return JsonResponse(body | {"bbox": _bounds(features)} if features else body)


def _envelope(
    request: Request, query: dict[str, Any], features: list[dict[str, Any]], **notes: list[str]
) -> dict[str, Any]:
    geocoding = {
        "version": "0.2",
        "attribution": credits.attribution_url(request),
        "query": query,
        **{name: messages for name, messages in notes.items() if messages},
        "engine": {"name": credits.ENGINE, "author": credits.ENGINE, "version": credits.VERSION},
        "timestamp": round(time.time() * 1000),
    }
    return {"geocoding": geocoding, "type": "FeatureCollection", "features": features}


def _bounds(features: Iterable[dict[str, Any]]) -> list[float]:
    boxes = (feature.get("bbox") or feature["geometry"]["coordinates"] * 2 for feature in features)
    west, south, east, north = zip(*boxes, strict=True)
    return [min(west), min(south), max(east), max(north)]
