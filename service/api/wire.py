"""Bytes to JSON values and back, refusing what is too large or not valid Unicode."""

from collections import Counter
from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from service.errors import InvalidRequest
from service.limits import MAX_BATCH_TEXTS, MAX_TEXT_LENGTH


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return orjson.dumps(content)


async def read_body(request: Request, max_bytes: int) -> bytes:
    """Stops at the declared length if that is too large, or else at the first chunk past the bound."""
    if request.scope["query_string"]:
        raise InvalidRequest("This endpoint takes its options in the JSON body, not in the URL.")
    _check_size(int(request.headers.get("content-length", 0)), max_bytes)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            _check_size(len(body), max_bytes)
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The connection closed before the body ended.") from None
    return bytes(body)


def decode_json(body: bytes) -> object:
    """The Content-Type is not consulted, so a bare `curl -d` works. Windows tools often add a byte-order mark."""
    try:
        return orjson.loads(body.decode("utf-8-sig"))
    except (UnicodeDecodeError, orjson.JSONDecodeError) as error:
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
