"""Turns every error into an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from resolver.errors import GazetteerError
from service.answers import Problem
from service.api.wire import JsonResponse
from service.errors import InvalidRequest

MEDIA_TYPE = "application/problem+json"
EXPECTED_ERRORS = (InvalidRequest, HTTPException, GazetteerError)

logger = logging.getLogger("waypost")


def problem(status: HTTPStatus, detail: str) -> Problem:
    return {"type": "about:blank", "title": status.phrase, "status": status.value, "detail": detail}


def response(status: HTTPStatus, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return JsonResponse(problem(status, detail), status, headers, MEDIA_TYPE)


async def _invalid_request(_: Request, error: InvalidRequest) -> Response:
    return response(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))


async def _refused(_: Request, error: HTTPException) -> Response:
    return response(HTTPStatus(error.status_code), error.detail, error.headers)


async def _not_found(*_: object) -> Response:
    return response(HTTPStatus.NOT_FOUND, "No endpoint has this path. /docs lists them all.")


async def _wrong_method(request: Request, error: HTTPException) -> Response:
    allowed = (error.headers or {}).get("Allow", "GET")
    return response(HTTPStatus.METHOD_NOT_ALLOWED, f"This path takes {allowed}, not {request.method}.", error.headers)


async def _damaged_gazetteer(request: Request, error: GazetteerError) -> Response:
    # The message has the file's path, which is for the operator, and never a query.
    logger.error("%s", error, extra={"request_id": request.scope["request_id"]})
    return response(HTTPStatus.SERVICE_UNAVAILABLE, "The server's gazetteer is damaged. Its log says how to mend it.")


async def _unexpected(*_: object) -> Response:
    return response(HTTPStatus.INTERNAL_SERVER_ERROR, "Waypost met a fault of its own. Its log says where.")


HANDLERS: dict[int | type[Exception], Any] = {
    InvalidRequest: _invalid_request,
    HTTPException: _refused,
    HTTPStatus.NOT_FOUND: _not_found,
    HTTPStatus.METHOD_NOT_ALLOWED: _wrong_method,
    GazetteerError: _damaged_gazetteer,
    Exception: _unexpected,
}


async def response_to(request: Request, error: Exception) -> Response:
    handler = next(HANDLERS[kind] for kind in type(error).__mro__ if kind in HANDLERS)
    return await handler(request, error)
