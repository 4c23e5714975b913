"""The parsing and geocoding endpoints.

They read the raw request and write the raw response, because FastAPI's own checking and encoding cost more than
parsing does.
"""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from service.answers import GeocodeAnswer, GeocodeBatchAnswer, ParseAnswer, ParseBatchAnswer, PlacesAnswer
from service.api.openapi import describe
from service.api.wire import JsonResponse, decode_json, decode_query, read_body, refuse_query
from service.api.work import work_of
from service.errors import InvalidRequest
from service.inputs import (
    AutocompleteRequest,
    GeocodeBatchRequest,
    GeocodeRequest,
    ParseBatchRequest,
    ParseRequest,
    ReverseRequest,
    batch_items,
)
from service.limits import MAX_BATCH_BODY_BYTES, MAX_BODY_BYTES, MAX_TEXT_LENGTH
from service.structured import FIELD_NAMES
from service.validation import validate

_TEXT_NAMES = frozenset(["text", "texts", *FIELD_NAMES])

router = APIRouter(tags=["Addresses"])


@router.post("/parse", **describe("parse", ParseAnswer, body=ParseRequest))
async def parse(request: Request) -> Response:
    """Splits an address into labelled parts."""
    refuse_query(request)
    item = validate(ParseRequest, decode_json(await read_body(request, MAX_BODY_BYTES)))
    return JsonResponse(await work_of(request).parse(item))


@router.get("/geocode", **describe("geocode", GeocodeAnswer, query=GeocodeRequest))
async def geocode(request: Request) -> Response:
    """Finds the places that an address may mean, best first."""
    item: Any = validate(GeocodeRequest, decode_query(request), from_strings=True)
    item["text"] = item.pop("q", "")
    return JsonResponse(await work_of(request).geocode(item))


@router.get("/reverse", **describe("reverse", PlacesAnswer, query=ReverseRequest))
async def reverse(request: Request) -> Response:
    """Finds the places at a point: the nearest address, those that contain it, then the nearest towns."""
    item = validate(ReverseRequest, decode_query(request), from_strings=True)
    return JsonResponse(await work_of(request).reverse(item))


@router.get("/autocomplete", **describe("autocomplete", PlacesAnswer, query=AutocompleteRequest))
async def autocomplete(request: Request) -> Response:
    """Suggests the places, postcodes, streets and addresses that a half-typed text may become."""
    item = validate(AutocompleteRequest, decode_query(request), from_strings=True)
    return JsonResponse(await work_of(request).autocomplete(item))


@router.post("/parse/batch", **describe("parseBatch", ParseBatchAnswer, body=ParseBatchRequest))
async def parse_batch(request: Request) -> Response:
    """Parses many addresses, in order. An empty or over-long text gets an `error` and spoils no other."""
    return await _answer_batch(request, ParseBatchRequest, work_of(request).parse_batch)


@router.post("/geocode/batch", **describe("geocodeBatch", GeocodeBatchAnswer, body=GeocodeBatchRequest))
async def geocode_batch(request: Request) -> Response:
    """Geocodes many addresses, in order. An empty or over-long text gets an `error` and spoils no other."""
    return await _answer_batch(request, GeocodeBatchRequest, work_of(request).geocode_batch)


async def _answer_batch(request: Request, shape: type, operation: Callable[[list[Any]], object]) -> Response:
    """All the work leaves the event loop, which stays free for the probes and for single texts."""
    refuse_query(request)
    body = await read_body(request, MAX_BATCH_BODY_BYTES)

    def answer() -> Response:
        batch = decode_json(body)
        _refuse_long_options(batch)
        return JsonResponse({"results": operation(batch_items(validate(shape, batch)))})

    return await work_of(request).in_batch_queue(answer)


def _refuse_long_options(batch: object) -> None:
    """Checking an option of megabytes would hold the interpreter, and so the probes, for a second."""
    items = batch.get("texts") if isinstance(batch, dict) else None
    for fields in [batch, *items] if isinstance(items, list) else [batch]:
        if isinstance(fields, dict) and any(
            isinstance(value, str) and len(value) > MAX_TEXT_LENGTH and name not in _TEXT_NAMES
            for name, value in fields.items()
        ):
            raise InvalidRequest(f"An option may have {MAX_TEXT_LENGTH} characters.")
