"""Logging that keeps addresses out of the log."""

import logging
import os
import sys
import time
import traceback
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event, Thread
from types import TracebackType
from typing import Any

import orjson

_ExceptionInfo = tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]

# Other libraries' messages may quote what they were given, such as a piece of an upload.
_DISCREET_LOGGERS = ("waypost", "uvicorn")
_STANDARD_ERROR = 2
_WRITE_EVERY_SECONDS = 0.2
_MOST_UNWRITTEN_LINES = 20_000
# A pipe keeps a write of up to 4,096 bytes whole, so that workers cannot cut into each other's lines.
_LINES_PER_WRITE = 12
_LAST_WRITE_SECONDS = 2


class PrivateFormatter(logging.Formatter):
    """Shows an exception's type and where it was raised, but not its message, which may quote an address."""

    def formatException(self, ei: _ExceptionInfo) -> str:
        kind, _, trace = ei
        frames = "".join(traceback.format_tb(trace))
        return f"Traceback (most recent call last):\n{frames}{kind.__name__ if kind else None} (message withheld)"


class _ServerFormatter(PrivateFormatter):
    def format(self, record: logging.LogRecord) -> str:
        is_discreet = record.name.partition(".")[0] in _DISCREET_LOGGERS
        place = f"{record.name} at {record.filename}:{record.lineno} (message withheld)"
        fields = {}
        if request_id := getattr(record, "request_id", None):
            fields["request_id"] = request_id
        if record.exc_info:
            fields["traceback"] = self.formatException(record.exc_info)
        message = record.getMessage().strip() if is_discreet else place
        # A file's name may not be valid Unicode.
        message = message.encode(errors="backslashreplace").decode()
        return _line(record.created, record.levelname, message, fields, sys.stderr.isatty()).decode()


def _line(moment: float, level: str, message: str, fields: dict[str, Any], for_terminal: bool) -> bytes:
    if for_terminal:
        return " ".join([f"{level}: {message}", *(f"{name}={value}" for name, value in fields.items())]).encode()
    entry = {"time": datetime.fromtimestamp(moment, UTC), "level": level.lower(), "message": message, **fields}
    return orjson.dumps(entry, option=orjson.OPT_UTC_Z)


def configure_logging(for_server: bool = False) -> None:
    """Sends every library's log through one formatter, to standard error. A server's is JSON, but on a terminal."""
    handler = logging.StreamHandler()
    handler.setFormatter(_ServerFormatter() if for_server else PrivateFormatter("%(levelname)s: %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(for_server)
    for name in _DISCREET_LOGGERS:
        logging.getLogger(name).setLevel(logging.INFO)


class AccessLog:
    """A line for each request. A thread writes them, so a slow reader of the log loses lines and holds up nothing."""

    def __init__(self) -> None:
        self._unwritten: deque[tuple[float, tuple[Any, ...]]] = deque(maxlen=_MOST_UNWRITTEN_LINES)
        self._for_terminal = sys.stderr.isatty()
        self._closing = Event()
        self._thread = Thread(target=self._keep_writing, name="access-log", daemon=True)
        self._thread.start()

    def add(
        self, request_id: str, client: tuple[str, int] | None, method: str, route: str, status: int, seconds: float
    ) -> None:
        self._unwritten.append((time.time(), (request_id, client, method, route, status, seconds)))

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_LAST_WRITE_SECONDS)

    def _keep_writing(self) -> None:
        while not self._closing.wait(_WRITE_EVERY_SECONDS):
            self._write()
        self._write()

    def _write(self) -> None:
        lines = [self._format(*self._unwritten.popleft()) for _ in range(len(self._unwritten))]
        for start in range(0, len(lines), _LINES_PER_WRITE):
            with suppress(OSError):
                os.write(_STANDARD_ERROR, b"\n".join(lines[start : start + _LINES_PER_WRITE]) + b"\n")

    def _format(self, moment: float, request: tuple[Any, ...]) -> bytes:
        request_id, client, method, route, status, seconds = request
        fields = {
            "request_id": request_id,
            "client": client and client[0],
            "method": method,
            "route": route,
            "status": int(status),
            "duration_ms": round(seconds * 1000, 2),
        }
        return _line(moment, "INFO", "request", fields, self._for_terminal)
