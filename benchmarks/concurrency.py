"""Latency and throughput under concurrent load, with one worker and with two."""

import time
from collections.abc import Sequence
from statistics import quantiles

import uvloop

from benchmarks.beside_libpostal import ENDPOINTS
from benchmarks.load import BATCH_TEXTS, Load, requests_for
from tests.server import running_server, wait_until

# The server is ready once its first worker is.
_SETTLING_SECONDS = 2
_CLIENTS = 16
# A worker queues only a few batches.
_BATCH_CLIENTS = 4


def measure(texts: Sequence[str]) -> None:
    print(f"{_CLIENTS} clients, or {_BATCH_CLIENTS} with batches of {BATCH_TEXTS}. They share the server's cores.\n")
    print("| endpoint | workers | addresses a second | gain | p50 ms | p99 ms |")
    print("|---|--:|--:|--:|--:|--:|")
    for endpoint in ENDPOINTS:
        rates = []
        for workers in 1, 2:
            rate, milliseconds = _under_load(endpoint.split()[1], workers, texts)
            rates.append(rate)
            cells = f"{workers} | {rate:,.0f} | {rate / rates[0]:.2f} | {milliseconds[49]:.1f} | {milliseconds[98]:.1f}"
            print(f"| `{endpoint}` | {cells} |", flush=True)


def _under_load(path: str, workers: int, texts: Sequence[str]) -> tuple[float, list[float]]:
    """The rate, and the percentiles of latency. Only the replies to the first round of the rows count."""
    requests = requests_for(path, texts)
    with running_server("--workers", str(workers)) as server:
        wait_until(lambda: server.metrics()["waypost_workers"] == workers)
        time.sleep(_SETTLING_SECONDS)
        load = Load(server.port, requests)
        clients = _BATCH_CLIENTS if path.endswith("/batch") else _CLIENTS
        replies = uvloop.run(load.keep_busy(clients, lambda: len(load.replies) >= len(requests)))
    replies = sorted(replies)[: len(requests)]
    assert {reply.status for reply in replies} == {200}
    seconds = max(reply.sent_at + reply.seconds for reply in replies) - replies[0].sent_at
    return len(texts) / seconds, quantiles([1000 * reply.seconds for reply in replies], n=100)
