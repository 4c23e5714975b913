import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from benchmarks.load import raw_request
from service.limits import MAX_HEAD_BYTES, MAX_JSON_VALUES
from tests.server import patched_waypost, running_server, wait_until
from tests.service.api.test_problems import assert_problem

# A text that is a path holds up its batch for as long as that file exists.
SMALL_LIMITS = """
import os, time
from service import limits, operations

limits.SENDING_SECONDS = limits.READING_SECONDS = 1
limits.MAX_HELD_BODY_BYTES = 1_000_000
parse = operations.parse

def parse_when_free(parser, items):
    while os.path.isfile(items[0]["text"]):
        time.sleep(0.01)
    return parse(parser, items)

operations.parse = parse_when_free
"""
BATCH_DEPTH = 'waypost_queue_depth{queue="batch"}'


@pytest.fixture(scope="module")
def small():
    flags = "--max-queue", "2", "--max-batch-queue", "2", "--keep-alive-seconds", "2"
    with running_server(*flags, command=patched_waypost(SMALL_LIMITS)) as running:
        running.client.headers["Connection"] = "close"
        yield running


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def reply_on(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return reply.status, reply.getheader("retry-after"), json.loads(reply.read())


def test_a_burst_gets_answers_and_refusals_on_connections_that_stay_usable(small):
    request = raw_request("POST", "/parse", json.dumps({"text": "1 Main St, " * 90}).encode())
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(small)) for _ in range(60)]
        replies = []
        for _ in range(5):
            for connection in connections:
                connection.sendall(request)
            replies += map(reply_on, connections)
    assert {(status, retry_after) for status, retry_after, _ in replies} == {(200, None), (503, "1")}
    refusals = [answer for status, _, answer in replies if status == 503]
    assert all("overloaded" in refusal["detail"] for refusal in refusals)
    assert small.metrics()['waypost_requests_total{route="/parse",status="503"}'] == len(refusals)


def test_a_full_batch_queue_refuses_batches_and_nothing_else(small, tmp_path):
    (hold := tmp_path / "hold").touch()
    with ThreadPoolExecutor() as threads:
        held = [threads.submit(small.client.post, "/parse/batch", json={"texts": [str(hold)]}) for _ in range(2)]
        wait_until(lambda: small.metrics()[BATCH_DEPTH] == 2)
        refused = small.client.post("/geocode/batch", json={"texts": ["Paris"]})
        others = small.client.get("/health"), small.client.get("/geocode", params={"q": "Paris"})
        hold.unlink()
    assert_problem(refused, 503, "overloaded")
    assert refused.headers["retry-after"] == "1"
    assert [reply.status_code for reply in (*others, *(each.result() for each in held))] == [200] * 4
    assert small.metrics()[BATCH_DEPTH] == 0


def test_the_memory_for_bodies_is_bounded_and_given_back(small):
    bodies = [b'{"texts": ["Paris"]}'.ljust(size) for size in (1_500_000, 900_000, 900_000)]
    assert [small.client.post("/parse/batch", content=body).status_code for body in bodies] == [503, 200, 200]


def test_slow_and_idle_clients_are_cut_off(small):
    starts = [b"GET /geocode?q=Par", b"POST /parse HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{", b"", b"\r\n"]
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(small)) for _ in starts]
        for connection, start in zip(connections, starts, strict=True):
            connection.sendall(start)
        assert [each.makefile("rb").read()[:12] for each in connections] == [b"HTTP/1.1 408"] * 2 + [b""] * 2
    assert small.metrics()['waypost_requests_total{route="/parse",status="408"}'] == 1


def test_a_client_that_never_reads_is_cut_off(small):
    with connect(small) as connection, pytest.raises(ConnectionError):
        while True:
            connection.sendall(raw_request("GET", "/static-offline-docs/swagger-ui-bundle.js") * 10)


def test_endless_headers_are_refused(server):
    with connect(server) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nPadding: ".ljust(MAX_HEAD_BYTES + 1, b"x"))
        status, _, problem = reply_on(connection)
    assert status == 400 and "64 KiB" in problem["detail"]


@pytest.mark.parametrize("value", ["[]", '""', "0", '"\\\\"'])
def test_a_body_of_countless_values_is_refused_before_it_is_decoded(client, value):
    body = '{"texts": [' + f"{value}, " * MAX_JSON_VALUES + "never closed"
    assert_problem(client.post("/parse/batch", content=body), 422, f"over {MAX_JSON_VALUES} values")


def test_commas_and_quotes_inside_texts_are_not_values(client):
    assert client.post("/parse/batch", json={"texts": ['\\",[{' * 100 + "\\"] * 400}).status_code == 200


def test_pipelined_requests_are_answered_in_order(server):
    requests = [raw_request("GET", f"/geocode?q={town}", keep_alive=town != "Oslo") for town in ("Lyon", "Oslo")]
    _, first, second = server.send_raw(b"".join(requests).decode()).split("HTTP/1.1 200 OK")
    assert "Lyon" in first and "Oslo" in second


def test_a_client_that_waits_for_leave_to_send_gets_it(server):
    with connect(server) as connection:
        connection.sendall(b"POST /parse HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 16\r\n\r\n")
        assert connection.recv(99).startswith(b"HTTP/1.1 100")
        connection.sendall(b'{"text": "Oslo"}')
        assert reply_on(connection)[0] == 200
