"""Keeps several workers running on one port.

uvicorn's own supervisor starts each worker from nothing. Forking them after the imports is quicker and shares those
pages. The model is loaded after the fork, since neither a GPU context nor an SQLite connection survives one.
"""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from resolver.errors import GazetteerError
from service.errors import StartupError
from service.loading import import_libraries
from service.logs import configure_logging
from service.server.settings import Settings
from service.server.worker import Worker

_CAN_FORK = sys.platform == "linux"
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_WORKER_SILENCE_SECONDS = 30
_WATCH_SECONDS = 1

logger = logging.getLogger("waypost")


@dataclass
class _Child:
    process: Any
    reports: Connection
    """It sends its device once it serves and then each second, or else the error that stopped it from starting."""
    heard_at: float | None = None


class Supervisor:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._settings = settings
        self._listener = listener
        self._children: dict[int, _Child] = {}
        self._is_stopping = False
        self._failure: Exception | None = None

    def run(self, on_ready: Callable[[], None]) -> None:
        """Raises `StartupError` or `GazetteerError` if a worker cannot start, once the others have drained."""
        if _CAN_FORK:
            import_libraries()
            gc.freeze()
        for stop in _STOP_SIGNALS:
            signal.signal(stop, lambda number, _: self._stop(number))
        with _metrics_folder() as folder:
            self._metrics_folder = Path(folder)
            # One goes first, to meet any fault, unpack, compile and choose the device once rather than in each.
            self._start(0)
            while self._children and self._children[0].heard_at is None:
                self._watch()
            with _stops_held():
                if not self._is_stopping:
                    on_ready()
            for place in range(1, self._settings.workers):
                self._start(place)
            while self._children:
                self._watch()
        if self._failure:
            raise self._failure

    def _start(self, place: int) -> None:
        with _stops_held():
            if not self._is_stopping:
                self._children[place] = self._new_child(place)

    def _new_child(self, place: int) -> _Child:
        context: Any = multiprocessing.get_context("fork" if _CAN_FORK else "spawn")
        reports, sender = context.Pipe(duplex=False)
        arguments = self._settings, self._listener, self._metrics_folder / f"worker-{place}", sender, os.getpid()
        process = context.Process(target=_work, args=arguments)
        process.start()
        sender.close()
        return _Child(process, reports)

    def _stop(self, number: int) -> None:
        is_impatient, self._is_stopping = self._is_stopping and number == signal.SIGINT, True
        # With our copy open, connections would be taken after the last worker had stopped answering them.
        self._listener.close()
        for child in self._children.values():
            if child.process.exitcode is None:
                with suppress(ProcessLookupError):
                    os.kill(child.process.pid, getattr(signal, "SIGKILL", number) if is_impatient else number)

    def _watch(self) -> None:
        places = {child.reports: place for place, child in self._children.items()}
        for reports in wait(list(places), _WATCH_SECONDS):
            self._hear(places[reports])  # type: ignore[index]
        for child in self._children.values():
            if child.heard_at and time.monotonic() - child.heard_at > _WORKER_SILENCE_SECONDS:
                logger.error("Worker %d has hung.", child.process.pid)
                child.process.kill()

    def _hear(self, place: int) -> None:
        child = self._children[place]
        try:
            report = child.reports.recv()
        except EOFError:
            return self._bury(place)
        if isinstance(report, Exception):
            self._failure = self._failure or report
        else:
            self._settings = replace(self._settings, device=report)
            child.heard_at = time.monotonic()
        return None

    def _bury(self, place: int) -> None:
        child = self._children.pop(place)
        child.process.join()
        child.reports.close()
        if self._is_stopping:
            return
        if child.heard_at is None:
            # Starting it again would fail again, for ever.
            stopped = f"A worker stopped with status {child.process.exitcode} before it could serve."
            self._failure = self._failure or StartupError(stopped)
            self._stop(signal.SIGTERM)
        else:
            logger.error("Worker %d ended with status %d. Replacing it.", child.process.pid, child.process.exitcode)
            self._start(place)


@contextmanager
def _stops_held() -> Iterator[None]:
    """A stop closes the port, and a child that has just been forked would run its parent's handler."""
    _mask_stops(is_blocked=True)
    try:
        yield
    finally:
        _mask_stops(is_blocked=False)


def _mask_stops(is_blocked: bool) -> None:
    if os.name == "posix":
        signal.pthread_sigmask(signal.SIG_BLOCK if is_blocked else signal.SIG_UNBLOCK, _STOP_SIGNALS)


def _metrics_folder() -> TemporaryDirectory[str]:
    try:
        return TemporaryDirectory(prefix="waypost-metrics-")
    except OSError as error:
        raise StartupError("Several workers need a writable temporary folder. Set TMPDIR to one.") from error


def _work(settings: Settings, listener: socket.socket, metrics_file: Path, reports: Connection, parent: int) -> None:
    for stop in _STOP_SIGNALS:
        signal.signal(stop, signal.SIG_DFL)
    _mask_stops(is_blocked=False)
    configure_logging(for_server=True)
    try:
        worker = Worker(settings, metrics_file)
    except (StartupError, GazetteerError) as error:
        reports.send(error)
        return

    def report() -> None:
        with suppress(OSError):
            if not _CAN_FORK or os.getppid() == parent:
                return reports.send(worker.device)
        # The supervisor was killed, and nothing else would ever stop this process.
        return worker.handle_exit(signal.SIGINT, None)

    worker.serve_on(listener, on_ready=lambda: None, each_second=report)
