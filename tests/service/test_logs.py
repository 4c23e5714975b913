import json
import socket

import pytest

from tests.server import patched_waypost, running_server

MARKER = "Zzyzxmarker"
ADDRESS = f"12 {MARKER} Road, Leeds"

# Its error quotes its query.
FAULTY_RESOLVER = """
from resolver.resolve import Resolver

def resolve(self, queries):
    try:
        {}[queries[0].text]
    except KeyError as error:
        raise ValueError(queries[0].text) from error

Resolver.resolve = resolve
"""


@pytest.mark.parametrize("workers", ["1", "2"])
def test_no_address_reaches_the_log(workers):
    with running_server("--workers", workers) as server:
        client = server.client
        replies = [
            client.get("/geocode", params={"q": ADDRESS}),
            client.post("/parse", json={"text": ADDRESS}),
            client.post("/parse/batch", json={"texts": [ADDRESS, ADDRESS * 100]}),
            client.post("/geocode/batch", json={"texts": [ADDRESS]}),
            client.get("/geocode", params={"q": ADDRESS, "country": MARKER, MARKER: 1}),
            client.post("/parse", content=ADDRESS),
            client.post("/parse", content=ADDRESS * 10_000),
            client.get(f"/{MARKER}"),
            client.get("/parse", params={"text": ADDRESS}),
        ]
        upgrade = "Connection: Upgrade, close\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
        server.send_raw(f"GET /geocode?q={MARKER} HTTP/1.1\r\nHost: test\r\n{upgrade}{key}\r\n")
        server.send_raw(f"GET /geocode?q={ADDRESS} HTTP/1.1\r\n\r\n")
        with socket.create_connection(("127.0.0.1", server.port)) as hung_up:
            hung_up.sendall(f"POST /parse HTTP/1.1\r\nHost: test\r\nContent-Length: 999\r\n\r\n{ADDRESS}".encode())
        client.get("/health")
        log = server.stop()
    assert [reply.status_code for reply in replies] == [200, 200, 200, 200, 422, 400, 413, 404, 405]
    lines = {line.get("request_id"): line for line in map(json.loads, log.splitlines())}
    assert [lines[reply.headers["x-request-id"]]["status"] for reply in replies] == [r.status_code for r in replies]
    assert "running on" in log
    assert MARKER not in log
    assert "Traceback" not in log


def test_a_fault_is_logged_without_the_address_that_caused_it():
    with running_server(command=patched_waypost(FAULTY_RESOLVER)) as server:
        reply = server.client.get("/geocode", params={"q": ADDRESS})
        log = server.stop()
    assert (reply.status_code, reply.headers["content-type"]) == (500, "application/problem+json")
    [fault] = [line for line in map(json.loads, log.splitlines()) if line["level"] == "error"]
    assert fault["request_id"] == reply.headers["x-request-id"]
    assert "in resolve\nValueError" in fault["traceback"]
    assert MARKER not in log + reply.text
