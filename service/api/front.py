"""The one middleware: a request's prefix, id, origin and key on the way in, and its metrics and log on the way out."""

import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from http import HTTPStatus
from itertools import count
from time import perf_counter
from typing import Any

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.api import problems
from service.api.forwarding import Forwarding
from service.api.keys import ApiKeys, take_query_keys
from service.api.metrics import OTHER_ROUTE
from service.api.settings import ApiSettings
from service.api.work import Work
from service.logs import AccessLog

_POLLED_ROUTES = frozenset(["/health", "/ready", "/metrics"])
_ID_STEM_BYTES = 6

logger = logging.getLogger("waypost")


def route_names(routes: Iterable[Any]) -> list[str]:
    """What the metrics and the log call each route: its pattern, since the path that was asked for may be anything."""
    return [route.path for route in routes]


class Front:
    def __init__(
        self,
        app: ASGIApp,
        work: Work,
        settings: ApiSettings,
        access_log: AccessLog | None,
        *,
        routes: Sequence[BaseRoute],
        keyed: Sequence[BaseRoute],
        direct: Sequence[BaseRoute],
    ) -> None:
        """The `direct` routes take only the request. They are called from here, at half the cost of going by `app`."""
        self.work = work
        self._app = app
        self._settings = settings
        self._access_log = access_log
        self._keys = ApiKeys(settings.api_keys) if settings.api_keys else None
        self._forwarding = Forwarding(settings.trusted_proxies) if settings.trusted_proxies else None
        self.route_names = frozenset(route_names(routes))
        self._keyless = self.route_names.difference(route_names(keyed))
        self._fixed_paths = frozenset(route_names(route for route in routes if _is_fixed(route)))
        self._patterns: list[Any] = [route for route in routes if not _is_fixed(route)]
        self._endpoints: dict[tuple[str, str], Callable[[Request], Awaitable[Response]]] = {
            (method, route.path): route.endpoint
            for route in direct
            if isinstance(route, Route) and _is_fixed(route)
            for method in route.methods or ()
        }
        self._working_routes = {
            f"{prefix}{path}".encode(): path for path in route_names(keyed) for prefix in ("", settings.path_prefix)
        }
        stem = secrets.token_hex(_ID_STEM_BYTES)
        self._request_ids = map(f"{stem}-{{:x}}".format, count())
        self._answer_any_origin: ASGIApp = self._answer
        if settings.cors_origins:
            self._answer_any_origin = CORSMiddleware(
                self._answer,
                settings.cors_origins,
                allow_methods=["GET", "HEAD", "POST"],
                allow_headers=["*"],
                expose_headers=["Content-Disposition", "Retry-After", "X-Request-ID"],
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start = perf_counter()
        scope["root_path"] = self._settings.path_prefix
        if self._forwarding:
            self._forwarding.apply(scope)
        request_id = scope.setdefault("request_id", next(self._request_ids))
        route = scope["route_name"] = self._locate(scope)

        def send_with_id(message: Message) -> Awaitable[None]:
            if "status" in message:
                scope["status"] = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            return send(message)

        try:
            return await self._answer_any_origin(scope, receive, send_with_id)
        finally:
            self.work.held_body_bytes -= scope.get("held_body_bytes", 0)
            status, seconds = scope.get("status", HTTPStatus.INTERNAL_SERVER_ERROR), perf_counter() - start
            self.work.metrics.count_request(route, status, seconds)
            if self._access_log and route not in _POLLED_ROUTES:
                self._access_log.add(request_id, scope["client"], scope["method"], route, status, seconds)

    def refusable_route(self, url: bytes, headers: list[tuple[bytes, bytes]]) -> str | None:
        """The route of a request that may get a ready-made 503: one that asks for work and needs no CORS headers."""
        if self._settings.cors_origins and any(name == b"origin" for name, _ in headers):
            return None
        return self._working_routes.get(url.partition(b"?")[0])

    def _locate(self, scope: Scope) -> str:
        """Names the route. A proxy may have left the prefix on the path or taken it off; the probes never send it."""
        path, prefix = scope["path"], scope["root_path"]
        if prefix:
            if path not in self._fixed_paths and f"{path}/".startswith(f"{prefix}/"):
                path = path.removeprefix(prefix)
            scope["path"] = prefix + path
        if path in self._fixed_paths:
            return path
        return next((route.path for route in self._patterns if route.path_regex.match(path)), OTHER_ROUTE)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, route = Request(scope, receive), scope["route_name"]
        response: ASGIApp = self._app
        try:
            query_keys = take_query_keys(scope)
            if scope["path"] == scope["root_path"]:
                # The page's links are relative.
                response = RedirectResponse(f"{scope['root_path']}/")
            elif self._keys and route not in self._keyless:
                self._keys.check(scope, query_keys)
            if endpoint := self._endpoints.get((scope["method"], route)):
                response = await endpoint(request)
            await response(scope, receive, send)
        except Exception as error:
            if not isinstance(error, problems.EXPECTED_ERRORS):
                logger.exception("A request to %s failed.", route, extra={"request_id": scope["request_id"]})
            if "status" in scope:
                # All that can tell the client now is the broken connection.
                scope["status"] = HTTPStatus.INTERNAL_SERVER_ERROR
            else:
                response = await problems.response_to(request, error)
                await response(scope, receive, send)


def _is_fixed(route: Any) -> bool:
    return not isinstance(route, Mount) and not route.param_convertors
