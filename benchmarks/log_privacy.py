"""Sends a marker address through every endpoint and error path, and fails if a log or a metric has it."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import httpx
import typer
import uvloop

from benchmarks.load import NO_REPLY, Load, requests_for
from service.api import routes
from service.dialects import routes as dialects
from tests.proxy import running_proxy
from tests.server import patched_waypost, running_server

MARKER, LATITUDE, LONGITUDE, KEY = "Zzyzxmarker", "53.7987654", "-1.5491234", "qqxkeymarker"
ADDRESS = f"12 {MARKER} Road, Leeds"
ROUTES = [route for route in (*routes.router.routes, *dialects.router.routes) if "{" not in route.path]

# Errors that quote their input, as a library's might. Slow clients are given one second.
_FAULTS = """
import logging, warnings
from pathlib import Path
from resolver.store.opening import damaged
from service import limits, operations

limits.SENDING_SECONDS = 1

def faulty(operation):
    def run(*arguments):
        if "Damage" in str(arguments):
            raise damaged(Path("gazetteer.sqlite"))
        if "Fault" in str(arguments):
            logging.getLogger("library").error("Cannot read %s", arguments)
            warnings.warn(str(arguments))
            try:
                {}[str(arguments)]
            except KeyError as error:
                raise ValueError(arguments) from error
        return operation(*arguments)
    return run

for name in ("parse", "geocode", "autocomplete"):
    setattr(operations, name, faulty(getattr(operations, name)))
"""
_FLOOD = 200


class Findings(NamedTuple):
    texts: dict[str, str]
    """Each log, and the metrics."""
    statuses: dict[str, set[int]]
    """Those that each path answered."""

    def leaks(self) -> list[str]:
        secrets = MARKER.lower(), LATITUDE[:-1], LONGITUDE[1:-1], KEY
        return [name for name, text in self.texts.items() if any(secret in text.lower() for secret in secrets)]

    def never_answered(self) -> list[str]:
        """The routes that the marker never got through, and of which the run therefore says little."""
        return [route.path for route in ROUTES if httpx.codes.OK not in self.statuses[route.path]]


def search() -> Findings:
    flags = "--api-keys", KEY, "--trusted-proxies", "127.0.0.1", "--max-queue", "2", "--cors-origins", "*"
    statuses: dict[str, set[int]] = {}

    def send(client: httpx.Client, method: str, path: str, **arguments: Any) -> None:
        headers = {"X-API-Key": KEY, "Referer": f"http://localhost/?q={MARKER}", "User-Agent": MARKER}
        try:
            status = client.request(method, path, **{"headers": headers} | arguments).status_code
        except httpx.TransportError:  # a fault in the middle of a streamed answer breaks the connection
            status = NO_REPLY
        statuses.setdefault(path, set()).add(status)

    with (
        running_server(*flags, command=patched_waypost(_FAULTS)) as first,
        running_server(*flags, "--workers", "2", command=patched_waypost(_FAULTS)) as second,
        running_proxy(first.port, second.port) as proxy,
    ):
        for route in ROUTES:
            method = "POST" if "POST" in route.methods else "GET"
            for arguments in _questions(method):
                send(proxy.client, method, route.path, **arguments)
            send(proxy.client, "DELETE", route.path, params={"q": ADDRESS})
        for client, path in product((proxy.client, first.client), ("/", "/docs", "/health", "/page/", "/pelias/")):
            send(client, "GET", path, params={"q": ADDRESS, "api_key": KEY})
            send(client, "GET", path + MARKER)
        for port in (proxy.port, first.port):
            _send_broken_requests(port)
        flood = [request.replace(b"?", f"?key={KEY}&".encode(), 1) for request in requests_for("/geocode", [ADDRESS])]
        replies = uvloop.run(Load(first.port, flood).keep_busy(_FLOOD, until=lambda: True))
        statuses["flood"] = {reply.status for reply in replies}
        texts = {"metrics": first.client.get("/metrics").text + second.client.get("/metrics").text}

        first.process.kill()
        first.process.wait()
        for _ in range(4):
            send(proxy.client, "GET", "/geocode", params={"q": ADDRESS})
        texts["second replica"] = second.stop()
        for _ in range(2):
            send(proxy.client, "GET", "/reverse", params={"lat": LATITUDE, "lon": LONGITUDE, "api_key": KEY})
            proxy.wait_for("DOWN", "DOWN")
        send(proxy.client, "GET", "/geocode", params={"q": ADDRESS})
        return Findings(texts | {"first replica": first.stop(), "proxy": proxy.log()}, statuses)


def _questions(method: str) -> Iterator[dict[str, Any]]:
    """Every way that some endpoint takes an address or a point. The others refuse each, which is as much a test."""
    if method == "GET":
        for name in ("q", "text", "address", "street", MARKER):
            yield {"params": {name: ADDRESS}}
        yield {"params": {"ids": f"geonames:locality:{MARKER}"}}
        yield {"params": {"lat": LATITUDE, "lon": LONGITUDE}}
        yield {"params": {"point.lat": LATITUDE, "point.lon": LONGITUDE}}
        yield {"params": {"q": ADDRESS, "text": ADDRESS, "lat": LATITUDE + MARKER, "limit": MARKER, "size": MARKER}}
        for text in (f"{ADDRESS} Fault", f"{ADDRESS} Damage", ADDRESS * 50):
            yield from ({"params": {name: text}} for name in ("q", "text"))
    else:
        for text in (ADDRESS, f"{ADDRESS} Fault", f"{ADDRESS} Damage"):
            yield from ({"json": body} for body in ({"text": text}, {"texts": [text]}, {"query": text}))
            yield {"files": {"data": (f"{MARKER}.csv", f'address,lat,lon\n"{text}",{LATITUDE},{LONGITUDE}\n')}}
        yield from ({"content": body} for body in (ADDRESS, ADDRESS * 3_000, ADDRESS.encode() + b"\xff"))
        yield {"content": ADDRESS, "headers": {"X-API-Key": KEY, "Content-Type": "multipart/form-data; boundary=x"}}
    yield {"params": {"q": ADDRESS, "api_key": MARKER}, "headers": {"Origin": f"http://{MARKER}"}}


def _send_broken_requests(port: int) -> None:
    head = f"HTTP/1.1\r\nHost: {MARKER}\r\nX-API-Key: {KEY}\r\nX-Forwarded-For: {MARKER}\r\nX-Request-ID: {ADDRESS}\r\n"
    upgrade = "Connection: Upgrade, close\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    unfinished = f"POST /parse {head}Content-Length: 999\r\n\r\n{ADDRESS}"
    for request in (
        f"GET /geocode?q={ADDRESS} {head}\r\n",
        f"{MARKER} /geocode {head}\r\n",
        f"GET /geocode?q={MARKER} {head}{upgrade}\r\n",
        f"GET /geocode?q={MARKER * 10_000} {head}\r\n",
        f"POST /parse {head}Transfer-Encoding: chunked\r\n\r\n{ADDRESS}\r\n",
        unfinished,
    ):
        with socket.create_connection(("127.0.0.1", port)) as connection, suppress(ConnectionError):
            connection.sendall(request.encode())
            connection.recv(1)
    with socket.create_connection(("127.0.0.1", port)) as hung_up:
        hung_up.sendall(unfinished.encode())


def main() -> None:
    findings = search()
    print(f"{len(ROUTES)} routes; statuses {sorted(set().union(*findings.statuses.values()))}")
    for name, text in findings.texts.items():
        print(f"{name}: {len(text.splitlines())} lines, {'LEAKS' if name in findings.leaks() else 'clean'}")
    if missed := findings.never_answered():
        print(f"never answered 200: {', '.join(missed)}")
    raise typer.Exit(bool(findings.leaks() or missed))


if __name__ == "__main__":
    typer.run(main)
