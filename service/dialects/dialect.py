"""A peer's endpoints under one prefix, with every error in the shape that the peer's clients expect."""

from collections.abc import Awaitable, Callable
from http import HTTPMethod, HTTPStatus

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from service.api import problems

Endpoint = Callable[[Request], Awaitable[Response]]
Refusal = Callable[[Request, int, str], Response]


class Dialect:
    """The routes stay out of the OpenAPI document, since each peer documents its own."""

    def __init__(self, prefix: str, refusal: Refusal) -> None:
        """`refusal` writes an error from its status and message."""
        self.prefix = prefix
        self._refusal = refusal
        self._routes: list[Route] = []

    def endpoint(self, *paths: str, method: str = "GET") -> Callable[[Endpoint], Endpoint]:
        """Serves each path with and without a trailing slash, as clients differ."""

        def register(answer: Endpoint) -> Endpoint:
            self._routes += [self._route(path + end, answer, [method]) for path in paths for end in ("", "/")]
            return answer

        return register

    def routes(self) -> list[Route]:
        return [*self._routes, self._route("/{unknown:path}", self._unknown, list(HTTPMethod))]

    def _route(self, path: str, answer: Endpoint, methods: list[str]) -> Route:
        async def answer_or_refuse(request: Request) -> Response:
            try:
                return await answer(request)
            except problems.EXPECTED_ERRORS as error:
                problem = await problems.response_to(request, error)
                status = problem.status_code
                status = HTTPStatus.BAD_REQUEST if status == HTTPStatus.UNPROCESSABLE_ENTITY else status
                # The usual words for an unknown path point to /docs, where the dialects are not.
                detail = error.detail if isinstance(error, HTTPException) else orjson.loads(problem.body)["detail"]
                response = self._refusal(request, status, detail)
                response.headers.update(getattr(error, "headers", None) or {})
                return response

        return Route(self.prefix + path, answer_or_refuse, methods=methods, include_in_schema=False)

    async def _unknown(self, request: Request) -> Response:
        path = f"{self.prefix}/{request.path_params['unknown']}"
        methods = [method for route in self._routes if route.path == path for method in route.methods or ()]
        if allowed := ", ".join(sorted(methods)):
            raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED, f"This path takes {allowed}.", {"Allow": allowed})
        paths = dict.fromkeys(route.path.rstrip("/") for route in self._routes)
        raise HTTPException(HTTPStatus.NOT_FOUND, f"No endpoint has this path. The paths are {', '.join(paths)}.")
