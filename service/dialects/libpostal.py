"""The calls of both libpostal servers: Pelias' libpostal-service, with GET, and libpostal-rest, with POST."""

import json

from fastapi import Request, Response
from starlette.responses import PlainTextResponse

from resolver.street_names import standard_spellings
from service.api.wire import JsonResponse, read_body
from service.dialects import asking
from service.dialects.dialect import Dialect
from service.dialects.libpostal_labels import labelled
from service.dialects.parameters import Parameters
from service.errors import InvalidRequest
from service.limits import MAX_BODY_BYTES, MAX_TEXT_LENGTH


def _refusal(_: Request, status: int, detail: str) -> Response:
    return PlainTextResponse(detail, status)


dialect = Dialect("/libpostal", _refusal)


@dialect.endpoint("/parse")
async def parse(request: Request) -> Response:
    query = Parameters(request)
    parts = await _parts(request, query.required_text("address"))
    if query.text("format") != "keys":
        return JsonResponse(parts)
    by_label: dict[str, list[str]] = {}
    for part in parts:
        by_label.setdefault(part["label"], []).append(part["value"])
    return JsonResponse(by_label)


@dialect.endpoint("/parser", method="POST")
async def parse_posted(request: Request) -> Response:
    return JsonResponse(await _parts(request, await _posted_query(request)))


@dialect.endpoint("/expand")
async def expand(request: Request) -> Response:
    return JsonResponse(_expansions(Parameters(request).required_text("address")))


@dialect.endpoint("/expand", method="POST")
async def expand_posted(request: Request) -> Response:
    return JsonResponse(_expansions(await _posted_query(request)))


@dialect.endpoint("/expandparser", method="POST")
async def expand_and_parse(request: Request) -> Response:
    query = await _posted_query(request)
    texts = [("query", query), *(("expansion", text) for text in _expansions(query))]
    return JsonResponse([{"type": kind, "data": text, "parsed": await _parts(request, text)} for kind, text in texts])


@dialect.endpoint("/ping")
async def ping(_: Request) -> Response:
    return PlainTextResponse("PONG")


@dialect.endpoint("/health")
async def health(_: Request) -> Response:
    return PlainTextResponse("OK")


async def _parts(request: Request, text: str) -> list[dict[str, str]]:
    return labelled(await asking.parse(request, text)) if text else []


def _expansions(text: str) -> list[str]:
    if len(text) > MAX_TEXT_LENGTH:
        raise InvalidRequest(f"The text is too long: it has {len(text)} characters, and may have {MAX_TEXT_LENGTH}.")
    return standard_spellings(text)


async def _posted_query(request: Request) -> str:
    """As in libpostal-rest, broken JSON is an empty query. Broken text is an error, as everywhere in Waypost."""
    try:
        body = json.loads((await read_body(request, MAX_BODY_BYTES)).decode("utf-8-sig"))
        query = body.get("query") if isinstance(body, dict) else None
        return query.encode().decode() if isinstance(query, str) else ""
    except UnicodeError:
        raise InvalidRequest("The body is not valid Unicode in UTF-8.") from None
    except (ValueError, RecursionError):
        return ""
