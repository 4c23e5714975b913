"""Assembles the application."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from service.api import probes, routes
from service.api.front import Front, route_names
from service.api.metrics import Metrics
from service.api.openapi import openapi_document
from service.api.problems import HANDLERS
from service.api.settings import ApiSettings
from service.api.work import Work
from service.dialects import routes as dialects
from service.logs import AccessLog
from service.page import routes as page

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parser

_DEFAULTS = ApiSettings()


def create_app(
    parser: "Parser",
    resolver: "Resolver",
    settings: ApiSettings = _DEFAULTS,
    in_use: Mapping[str, str] | None = None,
    metrics_file: Path | None = None,
) -> Front:
    """`in_use` and `metrics_file` are for `Metrics`."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        yield {"parser": parser, "resolver": resolver, "work": work, "tile_url": settings.tile_url}
        work.batches.close()
        if access_log:
            access_log.close()

    keyed = [*routes.router.routes, *dialects.router.routes]
    project = metadata("waypost")
    # FastAPI's own /docs loads scripts from another host, and those would see every address typed into the page.
    app = FastAPIOffline(
        title="Waypost",
        summary=project["Summary"],
        version=project["Version"],
        lifespan=lifespan,
        routes=[*keyed, *probes.router.routes, *page.router.routes],
        exception_handlers=HANDLERS,
        redirect_slashes=False,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # Traces and their logs would carry query strings to any collector that the environment sets up.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    keyed_paths = route_names(keyed) if settings.api_keys else []
    app.openapi = cache(partial(openapi_document, app, parser, resolver, keyed_paths))  # type: ignore[method-assign]
    work = Work(parser, resolver, settings, Metrics(route_names(app.routes), in_use or {}, metrics_file))
    access_log = AccessLog() if settings.access_log else None
    direct = [*keyed, *probes.router.routes]
    return Front(app, work, settings, access_log, routes=app.routes, keyed=keyed, direct=direct)
