"""Answers through a deployment's batch endpoints."""

import ipaddress
import os
import random
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import httpx
import orjson

from service.errors import InvalidRequest
from service.files.errors import RunError

API_KEY_VARIABLE = "WAYPOST_API_KEY"

_BATCHES_AT_ONCE = 2
_PASSING_FAULTS = (
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)
_TIMEOUT = httpx.Timeout(120, connect=10)
_PATIENCE_SECONDS = 120
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 15
_LONGEST_DETAIL = 300


class Remote:
    def __init__(self, url: str, patience_seconds: float = _PATIENCE_SECONDS) -> None:
        base = _checked(url)
        self._name = str(base.copy_with(userinfo=b""))
        self._patience_seconds = patience_seconds
        self._has_answered = False
        self._is_stopped = threading.Event()
        # A proxy could read plain HTTP, and cannot reach this machine. Naming a transport turns proxies off.
        is_direct = base.scheme == "http" or _is_loopback(base.host)
        transport = httpx.HTTPTransport() if is_direct else None
        self._client = httpx.Client(base_url=base, headers=_headers(), timeout=_TIMEOUT, transport=transport)

    def answer(self, operation: str, options: Any, items: Sequence[Any]) -> Sequence[Any]:
        """Raises `RunError`."""
        reply = self._post(f"{operation}/batch", orjson.dumps({**options, "texts": items}))
        if not reply.is_success:
            raise RunError(self._refusal(reply))
        with suppress(ValueError, LookupError, TypeError):
            if len(results := orjson.loads(reply.content)["results"]) == len(items):
                return results
        raise RunError(f"{self._name} does not answer as Waypost does. Check --url.")

    def identity(self, operation: str) -> object:
        return self._name

    def default_workers(self, operation: str, row_count: int | None) -> int:
        return _BATCHES_AT_ONCE

    def pool(self, workers: int) -> Executor:
        return _Threads(workers, self._is_stopped)

    def _post(self, path: str, body: bytes) -> httpx.Response:
        deadline, pause = time.monotonic() + self._patience_seconds, _FIRST_PAUSE_SECONDS
        while True:
            try:
                reply = self._client.post(path, content=body)
            except httpx.HTTPError as error:
                # A server that has answered may be restarting. One that never has is likelier a wrong URL.
                if not self._has_answered or time.monotonic() > deadline:
                    raise RunError(f"Cannot reach {self._name}: {error}.") from None
            else:
                self._has_answered = True
                if reply.status_code not in _PASSING_FAULTS or time.monotonic() > deadline:
                    return reply
                if (asked := reply.headers.get("retry-after", "")).isdecimal():
                    pause = max(pause, min(int(asked), self._patience_seconds))
            if self._is_stopped.wait(pause * (1 + random.random() / 2)):
                raise RunError("The run was stopped.")
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def _refusal(self, reply: httpx.Response) -> str:
        message = f"{self._name} answered {reply.status_code} {reply.reason_phrase}."
        if reply.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return f"{message} Set {API_KEY_VARIABLE} to one of its keys."
        if reply.is_redirect or reply.status_code == HTTPStatus.NOT_FOUND:
            return f"{message} --url must be Waypost's own base URL, without an endpoint's path."
        with suppress(ValueError, LookupError, TypeError):
            return f"{message} {reply.json()['detail'][:_LONGEST_DETAIL]}"
        return message


class _Threads(ThreadPoolExecutor):
    """Shutting it down also ends the retries."""

    def __init__(self, workers: int, is_stopped: threading.Event) -> None:
        super().__init__(workers)
        self._is_stopped = is_stopped

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_stopped.set()
        super().shutdown(wait, cancel_futures=cancel_futures)


def _checked(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        base = httpx.URL(url)
        if base.scheme in ("http", "https") and base.host and not base.query:
            return base
    raise InvalidRequest("--url must be a base URL with no query, such as http://localhost:8000.")


def _headers() -> dict[str, str]:
    key = os.environ.get(API_KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidRequest(f"{API_KEY_VARIABLE} has a character that no key can have.")
    return {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
