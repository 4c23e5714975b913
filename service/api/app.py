"""Assembles the application."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import metadata
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from service.api import probes, routes
from service.api.openapi import openapi_document
from service.api.problems import HANDLERS
from service.dialects import routes as dialects
from service.page import routes as page

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parser


def create_app(parser: "Parser", resolver: "Resolver") -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        # One thread: more would only fight the event loop for the interpreter, and multiply the peak memory.
        with ThreadPoolExecutor(1, thread_name_prefix="batch") as batch_thread:
            yield {"parser": parser, "resolver": resolver, "batch_thread": batch_thread}

    project = metadata("waypost")
    # FastAPI's own /docs loads scripts from another host, and those would see every address typed into the page.
    app = FastAPIOffline(
        title="Waypost",
        summary=project["Summary"],
        version=project["Version"],
        lifespan=lifespan,
        routes=[*routes.router.routes, *probes.router.routes, *dialects.router.routes, *page.router.routes],
        exception_handlers=HANDLERS,
        redirect_slashes=False,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # Traces and their logs would carry query strings to any collector that the environment sets up.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.openapi = cache(partial(openapi_document, app, parser, resolver))  # type: ignore[method-assign]
    return app
