"""The parsing and geocoding endpoints.

They read the raw request and write the raw response, because FastAPI's own checking and encoding cost more than
parsing does. A single text is answered on the event loop, since handing it to a thread would take as long.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from service import operations
from service.answers import GeocodeAnswer, GeocodeBatchAnswer, ParseAnswer, ParseBatchAnswer, PlacesAnswer
from service.api.openapi import describe
from service.api.wire import JsonResponse, decode_json, decode_query, read_body
from service.inputs import (
    AutocompleteRequest,
    GeocodeBatchRequest,
    GeocodeRequest,
    ParseBatchRequest,
    ParseRequest,
    ReverseRequest,
    batch_items,
)
from service.limits import BATCH_LIMIT, MAX_BATCH_BODY_BYTES, MAX_BODY_BYTES, SINGLE_LIMIT
from service.validation import validate

router = APIRouter(tags=["Addresses"])


@router.post("/parse", **describe("parse", ParseAnswer, body=ParseRequest))
async def parse(request: Request) -> Response:
    """Splits an address into labelled parts."""
    item = validate(ParseRequest, decode_json(await read_body(request, MAX_BODY_BYTES)))
    return JsonResponse(operations.single(operations.parse(request.state.parser, [item])))


@router.get("/geocode", **describe("geocode", GeocodeAnswer, query=GeocodeRequest))
async def geocode(request: Request) -> Response:
    """Finds the places that an address may mean, best first."""
    item: Any = validate(GeocodeRequest, decode_query(request), from_strings=True)
    item["text"] = item.pop("q", "")
    answers = operations.geocode(request.state.parser, request.state.resolver, [item], SINGLE_LIMIT)
    return JsonResponse(operations.single(answers))


@router.get("/reverse", **describe("reverse", PlacesAnswer, query=ReverseRequest))
async def reverse(request: Request) -> Response:
    """Finds the places at a point: the nearest address, those that contain it, then the nearest towns."""
    item = validate(ReverseRequest, decode_query(request), from_strings=True)
    return JsonResponse(operations.reverse(request.state.resolver, item))


@router.get("/autocomplete", **describe("autocomplete", PlacesAnswer, query=AutocompleteRequest))
async def autocomplete(request: Request) -> Response:
    """Suggests the places, postcodes, streets and addresses that a half-typed text may become."""
    item = validate(AutocompleteRequest, decode_query(request), from_strings=True)
    return JsonResponse(operations.autocomplete(request.state.parser, request.state.resolver, item))


@router.post("/parse/batch", **describe("parseBatch", ParseBatchAnswer, body=ParseBatchRequest))
async def parse_batch(request: Request) -> Response:
    """Parses many addresses, in order. An empty or over-long text gets an `error` and spoils no other."""
    return await _answer_batch(request, ParseBatchRequest, lambda items: operations.parse(request.state.parser, items))


@router.post("/geocode/batch", **describe("geocodeBatch", GeocodeBatchAnswer, body=GeocodeBatchRequest))
async def geocode_batch(request: Request) -> Response:
    """Geocodes many addresses, in order. An empty or over-long text gets an `error` and spoils no other."""
    parser, resolver = request.state.parser, request.state.resolver
    return await _answer_batch(
        request, GeocodeBatchRequest, lambda items: operations.geocode(parser, resolver, items, BATCH_LIMIT)
    )


async def _answer_batch(request: Request, shape: type, operation: Callable[[list[Any]], object]) -> Response:
    """All the work leaves the event loop, which stays free for the probes and for single texts."""
    body = await read_body(request, MAX_BATCH_BODY_BYTES)

    def answer() -> Response:
        return JsonResponse({"results": operation(batch_items(validate(shape, decode_json(body))))})

    return await asyncio.get_running_loop().run_in_executor(request.state.batch_thread, answer)
