"""Sends requests to a port of 127.0.0.1 far faster than an ordinary client can, and notes every reply."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from time import monotonic
from typing import NamedTuple
from urllib.parse import urlencode

import httptools
import orjson

NO_REPLY = 0

BATCH_TEXTS = 100
_MOST_CONNECTIONS = 3_000
_PATIENCE_SECONDS = 60
_PACING_SECONDS = 0.002


class Reply(NamedTuple):
    sent_at: float
    seconds: float
    status: int
    """`NO_REPLY` if the connection failed or the reply never came."""


def raw_request(method: str, url: str, body: bytes = b"", keep_alive: bool = True) -> bytes:
    headers = f"Host: localhost\r\nContent-Length: {len(body)}\r\n" + ("" if keep_alive else "Connection: close\r\n")
    return f"{method} {url} HTTP/1.1\r\n{headers}\r\n".encode() + body


def requests_for(path: str, texts: Sequence[str], keep_alive: bool = True) -> list[bytes]:
    if path == "/geocode":
        return [raw_request("GET", f"{path}?{urlencode({'q': text})}", b"", keep_alive) for text in texts]
    bodies: list[object] = [{"text": text} for text in texts]
    if path.endswith("/batch"):
        bodies = [{"texts": texts[start : start + BATCH_TEXTS]} for start in range(0, len(texts), BATCH_TEXTS)]
    return [raw_request("POST", path, orjson.dumps(body), keep_alive) for body in bodies]


class Load:
    """Never sends a request twice, so every failure shows."""

    def __init__(self, port: int, requests: Iterable[bytes]) -> None:
        self.replies: list[Reply] = []
        self._port = port
        self._requests = cycle(requests)
        self._idle: dict[_Connection, None] = {}
        self._connecting: set[asyncio.Task[None]] = set()
        self._in_flight = 0
        self._wants_more: Callable[[], bool] = bool

    async def keep_busy(self, clients: int, until: Callable[[], bool]) -> list[Reply]:
        """Each client sends its next request as soon as it has a reply."""
        self._wants_more = lambda: not until()
        for _ in range(clients):
            self._send()
        while not until():
            await asyncio.sleep(0.05)
        return await self._finish()

    async def keep_pace(self, per_second: float, seconds: float) -> list[Reply]:
        """Sends on time whatever the server does, as many independent users would."""
        start, sent = monotonic(), 0
        while (elapsed := monotonic() - start) < seconds:
            while sent < elapsed * per_second and self._in_flight < _MOST_CONNECTIONS:
                self._send()
                sent += 1
            await asyncio.sleep(_PACING_SECONDS)
        return await self._finish()

    def note(self, sent_at: float, status: int, reusable: "_Connection | None" = None) -> None:
        self.replies.append(Reply(sent_at, monotonic() - sent_at, status))
        self._in_flight -= 1
        if reusable:
            self._idle[reusable] = None
        if self._wants_more():
            self._send()

    def forget(self, connection: "_Connection") -> None:
        self._idle.pop(connection, None)

    def _send(self) -> None:
        self._in_flight += 1
        if self._idle:
            self._idle.popitem()[0].send(next(self._requests), monotonic())
        else:
            task = asyncio.create_task(self._connect_and_send(monotonic()))
            self._connecting.add(task)
            task.add_done_callback(self._connecting.discard)

    async def _connect_and_send(self, sent_at: float) -> None:
        loop = asyncio.get_running_loop()
        try:
            _, connection = await loop.create_connection(lambda: _Connection(self), "127.0.0.1", self._port)
            connection.send(next(self._requests), sent_at)
        except (OSError, RuntimeError):  # uvloop's error for a write to a connection that has closed
            self.note(sent_at, NO_REPLY)

    async def _finish(self) -> list[Reply]:
        deadline = monotonic() + _PATIENCE_SECONDS
        while self._in_flight and monotonic() < deadline:
            await asyncio.sleep(0.01)
        for connection in list(self._idle):
            connection.transport.close()
        return self.replies + [Reply(deadline, _PATIENCE_SECONDS, NO_REPLY)] * self._in_flight


class _Connection(asyncio.Protocol):
    def __init__(self, load: Load) -> None:
        self._load = load
        self._parser = httptools.HttpResponseParser(self)
        self._sent_at: float | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport

    def send(self, request: bytes, sent_at: float) -> None:
        self.transport.write(request)
        self._sent_at = sent_at

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_complete(self) -> None:
        sent_at, self._sent_at = self._sent_at, None
        stays_open = self._parser.should_keep_alive()
        if not stays_open:
            self.transport.close()
        if sent_at is not None:
            self._load.note(sent_at, self._parser.get_status_code(), self if stays_open else None)

    def connection_lost(self, error: Exception | None) -> None:
        self._load.forget(self)
        if self._sent_at is not None:
            self._load.note(self._sent_at, NO_REPLY)
