"""Bytes to JSON values and back, refusing what is too large or not valid Unicode."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from service.api.queues import Overloaded
from service.api.work import work_of
from service.errors import InvalidRequest
from service.limits import MAX_BATCH_TEXTS, MAX_BODY_BYTES, MAX_HELD_BODY_BYTES, MAX_JSON_VALUES, MAX_TEXT_LENGTH

_VALUE_MARKS = b",[{"


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return orjson.dumps(content)


async def read_body(request: Request, max_bytes: int) -> bytes:
    """Raises an `HTTPException`: a 413 at a declared length past the bound, or else at the first chunk past it.

    Large bodies also count against the worker's memory for them until their requests end, and past that get a 503.
    """
    for name, value in request.scope["headers"]:
        if name == b"content-length":
            _check_size(int(value), max_bytes)
    chunks, size = [], 0
    while (message := await request.receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        size += len(chunks[-1])
        _check_size(size, max_bytes)
        if size > MAX_BODY_BYTES:
            _hold(request, len(chunks[-1]))
        if not message.get("more_body"):
            return b"".join(chunks)
    status = request.scope.get("ended_with", HTTPStatus.BAD_REQUEST)
    raise HTTPException(status, "The connection closed before the body ended.")


def refuse_query(request: Request) -> None:
    if request.scope["query_string"]:
        raise InvalidRequest("This endpoint takes its options in the JSON body, not in the URL.")


def decode_json(body: bytes) -> object:
    """The Content-Type is not consulted, so a bare `curl -d` works. Windows tools often add a byte-order mark."""
    if len(body) > MAX_BODY_BYTES and _has_too_many_values(body):
        raise InvalidRequest(f"The body has over {MAX_JSON_VALUES} values. A batch may have {MAX_BATCH_TEXTS} texts.")
    try:
        return orjson.loads(body.removeprefix(BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"The body is not valid JSON in UTF-8: {error}.") from None


def decode_query(request: Request) -> Mapping[str, str]:
    """Unlike Starlette's own reading, never replaces a bad byte or drops a repeated parameter."""
    try:
        pairs = parse_qsl(request.scope["query_string"].decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The query string is not valid UTF-8.") from None
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InvalidRequest(f"{name!r} is given more than once.")
    return fields


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The body is too large: this endpoint reads {max_bytes} bytes. "
            f"A text may have {MAX_TEXT_LENGTH} characters, and a batch {MAX_BATCH_TEXTS} texts.",
        )


def _hold(request: Request, size: int) -> None:
    work = work_of(request)
    work.held_body_bytes += size
    request.scope["held_body_bytes"] = request.scope.get("held_body_bytes", 0) + size
    if work.held_body_bytes > MAX_HELD_BODY_BYTES:
        raise Overloaded


def _has_too_many_values(body: bytes) -> bool:
    """Decoding and checking millions of values would hold the interpreter, and so the probes, for seconds."""
    if sum(map(body.count, _VALUE_MARKS)) <= MAX_JSON_VALUES:
        return False
    # Marks inside strings do not count. With the escapes gone, every second piece between quotes is a string.
    most_quotes = 4 * MAX_JSON_VALUES
    pieces = body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"', most_quotes)
    return len(pieces) > most_quotes or sum(map(b"".join(pieces[::2]).count, _VALUE_MARKS)) > MAX_JSON_VALUES
