"""One process that answers requests."""

import asyncio
import gc
import json
import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FrameType
from typing import cast

import uvicorn

from resolver.embedded import embedded_gazetteer
from service.api.app import create_app
from service.api.protocol import GuardedProtocol
from service.limits import MAX_CONNECTIONS
from service.loading import ALLOCATIONS_BETWEEN_COLLECTIONS, DeviceName, load_parser, load_resolver
from service.server.settings import Settings

# How long the event loop waits for the batch thread each time it needs the interpreter. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005
# Clients then connect anew, which is how a new replica or worker gets its share of them.
_CONNECTION_SECONDS = 300
_MOST_ACCEPTED_AT_ONCE = 64
_OPEN_FILES = 2 * MAX_CONNECTIONS
_CHECKSUM_DIGITS = 12

logger = logging.getLogger("waypost")


class Worker(uvicorn.Server):
    def __init__(self, settings: Settings, metrics_file: Path | None = None) -> None:
        """Raises `StartupError` or `GazetteerError`."""
        parser = load_parser(settings.model, settings.device)
        gazetteer = settings.gazetteer or embedded_gazetteer()
        self.device = cast(DeviceName, parser.device)
        resolver = load_resolver(gazetteer)
        in_use = _in_use(settings.model, gazetteer, self.device)
        self._app = create_app(parser, resolver, settings.api, in_use, metrics_file)
        config = uvicorn.Config(
            self._app,
            interface="asgi3",
            lifespan="on",
            http=GuardedProtocol,
            timeout_keep_alive=settings.keep_alive_seconds,
            timeout_lame_duck=settings.drain_seconds,
            limit_connection_max_age=_CONNECTION_SECONDS,
            log_config=None,
            log_level=logging.ERROR,
            # uvicorn's access log prints each query string, and so does the handshake of a WebSocket.
            access_log=False,
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)

    def serve_on(
        self, listener: socket.socket, on_ready: Callable[[], None], each_second: Callable[[], None] | None = None
    ) -> None:
        self._on_ready, self._each_second = on_ready, each_second
        self._app.work.singles.after_turn = partial(self._accept_waiting, listener)
        _allow_open_files(_OPEN_FILES)
        gc.freeze()
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        gc.enable()
        sys.setswitchinterval(_SWITCH_SECONDS)
        self.run([listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()
        self._tick()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.config.timeout_lame_duck:
            logger.info("Draining for %d seconds.", self.config.timeout_lame_duck)
        else:
            logger.info("Stopping once the requests in flight have finished.")
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this does not raise the signal again at the end: an orderly stop has status 0."""
        if sig == signal.SIGINT:
            # No balancer is waiting on Ctrl-C. Under a supervisor one Ctrl-C arrives twice.
            self.config.timeout_lame_duck = 0
            self.force_exit = self.should_exit and not self._each_second
        self.should_exit = self._app.work.is_draining = True

    def _accept_waiting(self, listener: socket.socket) -> None:
        """The loop accepts only one connection each time round, which is far too few once each round has a turn.

        A burst would wait in the kernel, where it is neither answered nor refused, with the probes behind it.
        """
        with suppress(OSError):
            for _ in range(_MOST_ACCEPTED_AT_ONCE):
                connection, _ = listener.accept()
                protocol = partial(GuardedProtocol, self.config, self.server_state, self.lifespan.state)
                task = asyncio.create_task(asyncio.get_running_loop().connect_accepted_socket(protocol, connection))
                self.server_state.tasks.add(task)  # type: ignore[arg-type]
                task.add_done_callback(self.server_state.tasks.discard)
                self._app.work.singles.note_connection()

    def _tick(self) -> None:
        asyncio.get_running_loop().call_later(1, self._tick)
        for connection in list(self.server_state.connections):
            cast(GuardedProtocol, connection).check_pace()
        if self._each_second:
            self._each_second()


def _allow_open_files(count: int) -> None:
    """The usual soft limit of 1,024 would reset connections that should get a 503."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))


def _in_use(model: Path | None, gazetteer: Path, device: str) -> dict[str, str]:
    from model_store.bundle import MANIFEST, SHIPPED_BUNDLE

    manifest = json.loads(((model or SHIPPED_BUNDLE) / MANIFEST).read_bytes())
    return {
        "version": version("waypost"),
        "model": manifest["checksum"][:_CHECKSUM_DIGITS],
        "gazetteer": gazetteer.name,
        "gazetteer_bytes": str(gazetteer.stat().st_size),
        "device": device,
    }
