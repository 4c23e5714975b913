"""Restarts two replicas in turn behind the shipped proxy, under load, and then kills one. Fails if requests do."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple

import typer
import uvloop

from benchmarks.load import Load, Reply, requests_for
from tests.addresses import addresses_in_real_towns
from tests.proxy import running_proxy
from tests.server import PATIENCE_SECONDS, running_server

CLIENTS = 16

_SEED = 0
_ROWS = 1_000
_MOST_SECONDS = 1_800


class Outcome(NamedTuple):
    restarts: int
    exit_statuses: set[int]
    statuses: Counter[int]
    retries: int
    """The requests that the proxy sent again, which a failure count alone would hide."""
    statuses_with_kill: Counter[int]
    retries_with_kill: int
    failed_after_kill: int

    @property
    def passes(self) -> bool:
        lost_to_kill = self.statuses_with_kill.total() - self.statuses_with_kill[HTTPStatus.OK]
        is_clean = set(self.statuses) == {HTTPStatus.OK} and self.exit_statuses == {0}
        return is_clean and lost_to_kill <= CLIENTS and not self.failed_after_kill


class _Cluster:
    def __init__(self, stack: ExitStack, drain_seconds: int) -> None:
        self._stack = stack
        self._flags = "--drain-seconds", str(drain_seconds), "--trusted-proxies", "127.0.0.1"
        self._replicas = [stack.enter_context(running_server(*self._flags)) for _ in range(2)]
        self.proxy = stack.enter_context(running_proxy(*(replica.port for replica in self._replicas)))
        self.exit_statuses: list[int] = []

    def restart_each(self) -> None:
        for index, replica in enumerate(self._replicas):
            replica.process.terminate()
            self.exit_statuses.append(replica.process.wait(PATIENCE_SECONDS))
            successor = running_server(*self._flags, WAYPOST_PORT=str(replica.port))
            self._replicas[index] = self._stack.enter_context(successor)
            self.proxy.wait_for("UP", "UP")

    def kill_one(self) -> float:
        """Returns when it died, once the proxy has noticed."""
        time.sleep(0.5)
        self._replicas[0].process.kill()
        self._replicas[0].process.wait()
        died_at = time.monotonic()
        self.proxy.wait_for("DOWN", "UP")
        return died_at

    def retries(self) -> int:
        return sum(int(row["wretr"]) + int(row["wredis"]) for row in self.proxy.replicas())

    def kill_all(self) -> None:
        for replica in self._replicas:
            replica.process.kill()


def measure(requests: int, drain_seconds: int) -> Outcome:
    """At least this many requests, and at least one restart of each replica."""
    texts = addresses_in_real_towns(_ROWS)
    mix = [request for path in ("/parse", "/geocode", "/parse/batch") for request in requests_for(path, texts)]
    random.Random(_SEED).shuffle(mix)
    with ExitStack() as stack:
        cluster = _Cluster(stack, drain_seconds)
        rolling, killing = Load(cluster.proxy.port, mix), Load(cluster.proxy.port, mix)

        def roll() -> None:
            deadline = time.monotonic() + _MOST_SECONDS
            cluster.restart_each()
            while len(rolling.replies) < requests and time.monotonic() < deadline:
                cluster.restart_each()

        replies, _ = uvloop.run(_during(rolling, roll))
        retries = cluster.retries()
        replies_with_kill, died_at = uvloop.run(_during(killing, cluster.kill_one))
        retries_with_kill = cluster.retries() - retries
        cluster.kill_all()
    return Outcome(
        len(cluster.exit_statuses),
        set(cluster.exit_statuses),
        Counter(reply.status for reply in replies),
        retries,
        Counter(reply.status for reply in replies_with_kill),
        retries_with_kill,
        sum(reply.status != HTTPStatus.OK and reply.sent_at > died_at for reply in replies_with_kill),
    )


async def _during(load: Load, action: Callable[[], Any]) -> tuple[list[Reply], Any]:
    acting = asyncio.create_task(asyncio.to_thread(action))
    return await load.keep_busy(CLIENTS, until=acting.done), await acting


def main(
    requests: Annotated[int, typer.Option(min=1, help="The least number to send during the restarts.")] = 100_000,
    drain_seconds: Annotated[int, typer.Option(min=0, help="The replicas' setting.")] = 5,
) -> None:
    outcome = measure(requests, drain_seconds)
    print(f"{outcome.restarts} restarts: statuses {dict(outcome.statuses)}, {outcome.retries} retries by the proxy")
    print(
        f"one replica killed: statuses {dict(outcome.statuses_with_kill)}, {outcome.retries_with_kill} retries, "
        f"{outcome.failed_after_kill} failures among requests sent after the kill"
    )
    raise typer.Exit(not outcome.passes or outcome.statuses.total() < requests)


if __name__ == "__main__":
    typer.run(main)
