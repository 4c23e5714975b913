"""Offers one worker several times what it can answer, and watches its answers, its probe and its memory."""

import asyncio
import gc
import os
import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from http import HTTPStatus
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Literal

import typer
import uvloop

from benchmarks import usage
from benchmarks.load import Load, Reply, raw_request, requests_for
from benchmarks.rows import read_rows
from tests.addresses import addresses_in_real_towns
from tests.proxy import running_proxy
from tests.server import free_port, running_server

_SEED = 0
_INVENTED_ROWS = 5_000
_PEAK_SECONDS = 5
# The peak is the best of these numbers of clients. None of them fills a queue.
_PEAK_CLIENTS = {"single": (16, 128), "batch": (2, 8)}
_PROBES_PER_SECOND = 10

_LEAST_SHARE_OF_PEAK = 0.8
_MOST_PROBE_SECONDS = 0.1
_MOST_REFUSAL_SECONDS = 0.5
_MOST_GROWTH = 1.25


def main(
    path: Literal["/geocode", "/parse", "/geocode/batch", "/parse/batch"] = "/geocode",
    factor: Annotated[float, typer.Option(min=1, help="How many times the peak to offer.")] = 5,
    seconds: Annotated[int, typer.Option(min=1, max=600)] = 60,
    keep_alive: Annotated[bool, typer.Option(help="Without it, each request has a connection of its own.")] = True,
    proxy: Annotated[bool, typer.Option(help="Send through HAProxy, with the shipped configuration.")] = True,
    rows: Annotated[Path | None, typer.Option(exists=True, help="Addresses. Without it they are invented.")] = None,
) -> None:
    texts = read_rows(rows) if rows else addresses_in_real_towns(_INVENTED_ROWS)
    random.Random(_SEED).shuffle(texts)
    requests = requests_for(path, texts, keep_alive)
    # A collection over a million replies would be mistaken for a slow server.
    gc.disable()
    with running_server() as server, ExitStack() as stack:
        _keep_a_core_for(server.pid)
        port = server.port
        if proxy:
            balancer = stack.enter_context(running_proxy(server.port, free_port()))
            balancer.wait_for("UP", "DOWN")
            port = balancer.port
        levels = _PEAK_CLIENTS["batch" if path.endswith("/batch") else "single"]
        peaks = [uvloop.run(_rates(port, server.pid, requests, clients)) for clients in levels]
        peak, peak_per_cpu_second = map(max, zip(*peaks, strict=True))
        before, cpu_before = usage.megabytes(server.pid, "Pss_Anon"), usage.cpu_seconds(server.pid)
        replies, probes, most = uvloop.run(_flood(port, server.pid, requests, factor * peak, seconds))
        cpu_seconds = usage.cpu_seconds(server.pid) - cpu_before

    statuses = Counter(reply.status for reply in replies)
    share = statuses[HTTPStatus.OK] / (max(r.sent_at + r.seconds for r in replies) - replies[0].sent_at) / peak
    answered, refused = (_seconds(replies, status) for status in (HTTPStatus.OK, HTTPStatus.SERVICE_UNAVAILABLE))
    probed = _seconds(probes, HTTPStatus.OK)
    print(f"{path}: peak {peak:,.0f} a second; offered {len(replies) / seconds / peak:.1f} times that for {seconds} s")
    print(f"statuses {dict(statuses)}; successes at {share:.0%} of the peak")
    share_by_cpu = statuses[HTTPStatus.OK] / cpu_seconds / peak_per_cpu_second
    print(f"the worker had {cpu_seconds / seconds:.0%} of a core; per CPU-second, successes are at {share_by_cpu:.0%}")
    for name, times in (("200", answered), ("503", refused), ("/health", probed)):
        median, tail, most_ms = (1000 * times[int(part * (len(times) - 1))] for part in (0.5, 0.99, 1))
        print(f"{name}: median {median:.0f} ms, 99th percentile {tail:.0f} ms, slowest {most_ms:.0f} ms")
    print(f"own memory: {before:.0f} MB before, at most {most:.0f} MB during")
    passes = (
        set(statuses) == {HTTPStatus.OK, HTTPStatus.SERVICE_UNAVAILABLE}
        and share > _LEAST_SHARE_OF_PEAK
        and refused[-1] < _MOST_REFUSAL_SECONDS
        and len(probed) == len(probes)
        and probed[-1] < _MOST_PROBE_SECONDS
        and most < before * _MOST_GROWTH
    )
    raise typer.Exit(not passes)


def _keep_a_core_for(pid: int) -> None:
    """Otherwise the cost of sending the flood would be taken from the worker."""
    own, *others = sorted(os.sched_getaffinity(0))
    for thread in Path(f"/proc/{pid}/task").iterdir():
        os.sched_setaffinity(int(thread.name), [own])
    os.sched_setaffinity(0, others or [own])


async def _rates(port: int, pid: int, requests: Sequence[bytes], clients: int) -> tuple[float, float]:
    """Successes per second, and per CPU-second of the worker."""
    start, cpu_start = time.monotonic(), usage.cpu_seconds(pid)
    replies = await Load(port, requests).keep_busy(clients, lambda: time.monotonic() > start + _PEAK_SECONDS)
    successes = sum(reply.status == HTTPStatus.OK for reply in replies)
    return successes / (time.monotonic() - start), successes / (usage.cpu_seconds(pid) - cpu_start)


async def _flood(
    port: int, pid: int, requests: Sequence[bytes], per_second: float, seconds: int
) -> tuple[list[Reply], list[Reply], float]:
    # In this process the probes would wait for the flood's own new connections, and the server would be blamed.
    with ProcessPoolExecutor(1, get_context("fork")) as prober:
        probes = asyncio.wrap_future(prober.submit(_probe, port, seconds))
        both = asyncio.gather(Load(port, requests).keep_pace(per_second, seconds), probes)
        most_megabytes = 0.0
        while not both.done():
            most_megabytes = max(most_megabytes, await asyncio.to_thread(usage.megabytes, pid, "Pss_Anon"))
            await asyncio.sleep(1)
    return *both.result(), most_megabytes


def _probe(port: int, seconds: int) -> list[Reply]:
    """Each probe has a new connection, as an orchestrator's has."""
    prober = Load(port, [raw_request("GET", "/health", keep_alive=False)])
    return asyncio.run(prober.keep_pace(_PROBES_PER_SECOND, seconds))


def _seconds(replies: Sequence[Reply], status: int) -> list[float]:
    return sorted(reply.seconds for reply in replies if reply.status == status) or [float("nan")]


if __name__ == "__main__":
    typer.run(main)
