import json
import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from tests.server import running_server, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PARSES = 'waypost_requests_total{route="/parse",status="200"}'


def workers_of(server):
    return list(map(int, Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()))


def is_listening(server):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", server.port)) == 0


def test_metrics_add_up_over_workers_and_outlast_a_worker_that_is_replaced(tmp_path):
    with running_server("--workers", "2", TMPDIR=str(tmp_path)) as server:
        server.client.headers["Connection"] = "close"
        wait_until(lambda: server.metrics()["waypost_workers"] == 2)
        workers = workers_of(server)
        for paused in workers:
            os.kill(paused, signal.SIGSTOP)
            server.client.post("/parse", json={"text": "Paris"}).raise_for_status()
            os.kill(paused, signal.SIGCONT)
        assert server.metrics()[PARSES] == 2

        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        wait_until(lambda: len(set(workers_of(server)) - set(workers)) == 2)
        server.client.post("/parse", json={"text": "Paris"}).raise_for_status()
        wait_until(lambda: server.metrics()["waypost_worker_restarts_total"] == 2)
        assert (server.metrics()[PARSES], server.metrics()["waypost_workers"]) == (3, 2)

        server.process.kill()
        wait_until(lambda: not is_listening(server))


@pytest.mark.parametrize("workers", ["1", "2"])
def test_on_sigterm_readiness_fails_first_and_requests_in_flight_finish(workers):
    body = b'{"text": "Paris"}'
    with (
        running_server("--workers", workers, "--drain-seconds", "2") as server,
        socket.create_connection(("127.0.0.1", server.port)) as in_flight,
    ):
        in_flight.sendall(b"POST /parse HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % len(body))
        server.process.terminate()
        wait_until(lambda: server.client.get("/ready").status_code == 503)
        assert server.client.get("/health").status_code == 200
        assert server.client.get("/geocode", params={"q": "Paris"}).status_code == 200

        wait_until(lambda: not is_listening(server))
        in_flight.sendall(body)
        head, _, answer = in_flight.makefile("rb").read().partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200") and json.loads(answer)["text"] == "Paris"
        assert server.process.wait(60) == 0


def test_ctrl_c_does_not_wait_for_a_balancer():
    with running_server("--workers", "2", "--drain-seconds", "600") as server:
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.stop()
