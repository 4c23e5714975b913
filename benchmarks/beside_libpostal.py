"""The main endpoints in addresses per CPU-second of the server, beside libpostal on the same rows."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import httpx

from benchmarks import usage
from benchmarks.libpostal import Libpostal
from service.limits import MAX_BATCH_TEXTS
from tests.server import running_server

ENDPOINTS = ("POST /parse/batch", "POST /geocode/batch", "POST /parse", "GET /geocode")
WARM_UP_ROWS = 200

# Then the server is one process, whatever WAYPOST_WORKERS says.
ONE_WORKER = ("--workers", "1")


class Run(NamedTuple):
    rate: float
    peer_rate: float | None
    ready_seconds: float
    own_megabytes: float
    file_megabytes: float


def compare(texts: Sequence[str], peer: Libpostal | None, runs: int) -> None:
    warm_up, timed = texts[:WARM_UP_ROWS], texts[WARM_UP_ROWS:]
    print(f"{len(timed):,} addresses, one worker, median of {runs} runs\n")
    print("| endpoint | per CPU-second | libpostal | ratio | seconds to ready | own MB | mapped MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for endpoint in ENDPOINTS:
        print(_table_row(endpoint, [_run(endpoint, warm_up, timed, peer) for _ in range(runs)]), flush=True)


def _run(endpoint: str, warm_up: Sequence[str], timed: Sequence[str], peer: Libpostal | None) -> Run:
    """A fresh server, so that it sees no row twice. The peer runs straight after, under the same load."""
    with running_server(*ONE_WORKER) as server:
        send(server.client, endpoint, warm_up)
        start = usage.cpu_seconds(server.pid)
        send(server.client, endpoint, timed)
        seconds = usage.cpu_seconds(server.pid) - start
        memory = usage.megabytes(server.pid, "Pss_Anon"), usage.megabytes(server.pid, "Pss_File")
    peer_rate = None
    if peer:
        peer.cpu_seconds(warm_up)
        peer_rate = len(timed) / peer.cpu_seconds(timed)
    return Run(len(timed) / seconds, peer_rate, server.ready_seconds, *memory)


def send(client: httpx.Client, endpoint: str, texts: Sequence[str]) -> None:
    method, path = endpoint.split()
    if path.endswith("/batch"):
        for start in range(0, len(texts), MAX_BATCH_TEXTS):
            client.post(path, json={"texts": texts[start : start + MAX_BATCH_TEXTS]}).raise_for_status()
        return
    for text in texts:
        reply = client.get(path, params={"q": text}) if method == "GET" else client.post(path, json={"text": text})
        reply.raise_for_status()


def _table_row(endpoint: str, runs: Sequence[Run]) -> str:
    peers = [(run.peer_rate, run.rate / run.peer_rate) for run in runs if run.peer_rate]
    cells = (
        f"`{endpoint}`",
        f"{median(run.rate for run in runs):,.0f}",
        f"{median(rate for rate, _ in peers):,.0f}" if peers else "-",
        f"{median(ratio for _, ratio in peers):.2f}" if peers else "-",
        f"{median(run.ready_seconds for run in runs):.1f}",
        f"{median(run.own_megabytes for run in runs):.0f}",
        f"{median(run.file_megabytes for run in runs):.0f}",
    )
    return f"| {' | '.join(cells)} |"
