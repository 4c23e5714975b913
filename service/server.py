"""Runs the HTTP API in one process or several."""

import gc
import logging
import multiprocessing
import signal
import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from resolver.errors import GazetteerError
from service.errors import StartupError
from service.loading import DeviceName, load_parser, load_resolver
from service.logs import configure_logging

# A batch makes tens of thousands of short-lived dicts and no cycles. At Python's default of 700, each is scanned.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
# A worker that is importing libraries on a busy machine is slow to answer its supervisor, but is not hung.
_WORKER_SILENCE_SECONDS = 30

logger = logging.getLogger("waypost")


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    workers: int
    device: DeviceName
    model: Path | None
    gazetteer: Path | None


def serve(settings: Settings) -> None:
    """Serves until a signal stops it. Raises `StartupError` or `GazetteerError` before it takes any request."""
    _check_address(settings.host, settings.port)
    if settings.workers == 1:
        uvicorn.Server(_config(settings, _load_app(settings))).run()
        return
    config = _config(settings, partial(_load_worker_app, _tried_once(settings)), factory=True)
    supervisor = Multiprocess(config, sockets=[config.bind_socket()])
    supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        raise StartupError("A worker could not start.")


def _config(settings: Settings, app: Any, factory: bool = False) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=factory,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        timeout_worker_healthcheck=_WORKER_SILENCE_SECONDS,
        http="service.api.protocol:ProblemProtocol",
        log_config=None,
        # The access log prints each query string, and so does the handshake of a WebSocket.
        access_log=False,
        ws="none",
        proxy_headers=False,
        server_header=False,
    )


def _check_address(host: str, port: int) -> None:
    """Fails now rather than after the slow loading. The port stays closed until requests can be served."""
    if not host:
        # To a socket that means every interface, and it is more likely an unset shell variable than a choice.
        raise StartupError("--host is empty. To listen on every interface, give 0.0.0.0.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:  # a host name that cannot be encoded is a TypeError
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise StartupError(f"Cannot listen on {host!r}, port {port}: {reason}. Change --host or --port.") from error


def _load_app(settings: Settings) -> ASGIApp:
    from service.api.app import create_app

    app = create_app(load_parser(settings.model, settings.device), load_resolver(settings.gazetteer))
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    return app


def _load_worker_app(settings: Settings) -> ASGIApp:
    configure_logging()
    try:
        return _load_app(settings)
    except (StartupError, GazetteerError) as error:
        logger.error("%s", error)
        # On this status the supervisor stops, instead of starting the worker again for ever.
        sys.exit(STARTUP_FAILURE)


def _tried_once(settings: Settings) -> Settings:
    """Meets any fault, unpacks, compiles and chooses the device once, rather than once in each worker.

    The model is tried in a child process, so that the supervisor holds neither its memory nor the GPU.
    """
    ignore_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), ignore_interrupts) as child:
        device = child.submit(_chosen_device, settings).result()
    load_resolver(settings.gazetteer).close()
    return replace(settings, device=device)


def _chosen_device(settings: Settings) -> DeviceName:
    configure_logging()
    return cast(DeviceName, load_parser(settings.model, settings.device).device)
