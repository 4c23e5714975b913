"""What is settled before a request reaches the application: invalid HTTP, slow clients, and the cheapest 503."""

import asyncio
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any

import orjson
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from service.api import problems
from service.api.front import Front
from service.api.metrics import OTHER_ROUTE
from service.api.queues import Overloaded
from service.limits import (
    LEAST_BYTES_SENT,
    MAX_CONNECTIONS,
    MAX_HEAD_BYTES,
    READING_SECONDS,
    RETRY_AFTER_SECONDS,
    SENDING_SECONDS,
)

_CLOSE = "connection: close\r\n"
_RETRY = f"retry-after: {RETRY_AFTER_SECONDS}\r\n"


def _reply(status: HTTPStatus, detail: str, headers: str) -> bytes:
    body = orjson.dumps(problems.problem(status, detail))
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: {problems.MEDIA_TYPE}\r\n"
    return f"{head}content-length: {len(body)}\r\n{headers}\r\n".encode() + body


# The usual cause is an address pasted into a URL, as in `curl 'localhost:8000/geocode?q=Köln'`.
_INVALID = "The request is not valid HTTP. A URL must be under 64 KiB, with spaces and all but ASCII percent-encoded."
_LONG_HEAD = f"The URL and the headers must be under {MAX_HEAD_BYTES // 1024} KiB together."
_SLOW = (
    f"The request is too slow. It must arrive within {SENDING_SECONDS} seconds, "
    f"or at {LEAST_BYTES_SENT // SENDING_SECONDS // 1024} KiB a second."
)
_OVERLOADED_REPLY = _reply(HTTPStatus.SERVICE_UNAVAILABLE, Overloaded().detail, _RETRY)
# Stands for a refused request in uvicorn, which then discards its body.
_ANSWERED: Any = SimpleNamespace(
    response_complete=True, response_started=True, more_body=False, message_event=SimpleNamespace(set=lambda: None)
)


class _JoinedWrites:
    """Sends a response's head together with its body. A packet for each costs a tenth as much as a parse."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None
        self.close, self.is_closing = transport.close, transport.is_closing

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
        else:
            self._transport.write(self._head + data)
            self._head = b""


class GuardedProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._front: Front = self.config.app  # type: ignore[assignment]
        self._work = self._front.work
        self._is_between_requests = True
        self._head_bytes = self._bytes_sent = self._bytes_unread = 0
        self._idle_seconds = self._sending_seconds = self._reading_seconds = 0
        self._work.singles.note_connection()
        if len(self.connections) > MAX_CONNECTIONS:
            self._end_with(HTTPStatus.SERVICE_UNAVAILABLE, "The server has too many connections.", _RETRY)

    def data_received(self, data: bytes | memoryview) -> None:
        self._bytes_sent += len(data)
        # Reset by the end of the headers and by each piece of the body, so it bounds the trailers as well.
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > MAX_HEAD_BYTES:
            self._end_with(HTTPStatus.BAD_REQUEST, _LONG_HEAD)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_between_requests = False

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        if self._work.singles.announce() or not self._refuse():
            super().on_headers_complete()
            if self.scope["method"] != "HEAD" and not self.expect_100_continue:
                self.cycle.transport = _JoinedWrites(self.transport)  # type: ignore[assignment]

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._is_between_requests = True
        self._idle_seconds = self._sending_seconds = self._bytes_sent = 0

    def on_response_complete(self) -> None:
        """`check_pace` stands in for the keep-alive timer that uvicorn would set after each response."""
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()

    def send_400_response(self, msg: str) -> None:
        self._end_with(HTTPStatus.BAD_REQUEST, _INVALID)

    def check_pace(self) -> None:
        """To be called once a second, which spares each request its own timers."""
        unread = self.transport.get_write_buffer_size()
        self._reading_seconds = self._reading_seconds + 1 if unread >= self._bytes_unread > 0 else 0
        self._bytes_unread = unread
        if self._reading_seconds >= READING_SECONDS:
            self.transport.abort()
        elif self._is_between_requests:
            self._idle_seconds = 0 if unread or self._is_answering() else self._idle_seconds + 1
            if self._idle_seconds > self.timeout_keep_alive:
                self.transport.close()
        elif self._bytes_sent >= LEAST_BYTES_SENT or self.flow.read_paused:
            self._sending_seconds = self._bytes_sent = 0
        else:
            self._sending_seconds += 1
            if self._sending_seconds > SENDING_SECONDS:
                self._end_with(HTTPStatus.REQUEST_TIMEOUT, _SLOW)

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _refuse(self) -> bool:
        """A refusal by the application costs several times as much, which in a flood is taken from real work."""
        route = self._front.refusable_route(self.url, self.headers)
        parser = self.parser
        stays_open = parser.should_keep_alive() and parser.get_http_version() == "1.1" and not self._work.is_draining
        is_plain = stays_open and parser.get_method() != b"HEAD" and not self.expect_100_continue
        if not route or not is_plain or self._is_answering() or self.flow.write_paused:
            return False
        self._work.metrics.count_refusal(route, HTTPStatus.SERVICE_UNAVAILABLE)
        self.cycle = _ANSWERED
        self.transport.write(_OVERLOADED_REPLY)
        return True

    def _end_with(self, status: HTTPStatus, detail: str, headers: str = "") -> None:
        if self.transport.is_closing():
            return
        if self._is_answering():
            # The application is waiting for the body. It will find the connection closed, and count that.
            self.scope["ended_with"] = status  # type: ignore[typeddict-unknown-key]
        else:
            self._work.metrics.count_refusal(OTHER_ROUTE, status)
        self.transport.write(_reply(status, detail, headers + _CLOSE))
        self.transport.close()
