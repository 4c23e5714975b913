"""Sends one worker addresses that never repeat, and fails if its own memory grows by a tenth after warm-up."""

import random
import string
from collections.abc import Iterator
from itertools import count, islice
from typing import Annotated

import typer

from benchmarks import usage
from service.limits import MAX_BATCH_TEXTS
from tests.addresses import addresses_in_real_towns
from tests.server import running_server

_SEED = 0
_MODELS = 10_000
_SINGLES_PER_BATCH = 10
_REPORTS = 10
_MOST_GROWTH = 0.10


def main(
    addresses: Annotated[int, typer.Option(min=MAX_BATCH_TEXTS, help="How many to send after warm-up.")] = 1_000_000,
    warm_up: Annotated[int, typer.Option(min=MAX_BATCH_TEXTS, help="How many to send first.")] = 50_000,
    geocode_every: Annotated[int, typer.Option(min=1, help="Geocode one batch in so many, and parse the rest.")] = 1,
) -> None:
    texts, rounds = _different_addresses(), addresses // MAX_BATCH_TEXTS
    # The very first start compiles, which leaves spare memory that would hide a leak.
    with running_server() as first:
        first.client.get("/geocode", params={"q": next(texts)}).raise_for_status()
    with running_server() as server:

        def send(path: str) -> float:
            server.client.post(path, json={"texts": list(islice(texts, MAX_BATCH_TEXTS))}).raise_for_status()
            for text in islice(texts, _SINGLES_PER_BATCH):
                server.client.get("/geocode", params={"q": text}).raise_for_status()
            return usage.megabytes(server.pid, "Pss_Anon")

        paths = ("/parse/batch" if index % geocode_every else "/geocode/batch" for index in count())
        warm = most = [send(path) for path in islice(paths, warm_up // MAX_BATCH_TEXTS)][-1]
        print(f"after {warm_up:,} to warm up: {warm:.1f} MB of its own")
        for done, path in enumerate(islice(paths, rounds), 1):
            most = max(most, now := send(path))
            if done % max(1, rounds // _REPORTS) == 0:
                print(f"after {done * MAX_BATCH_TEXTS:,} more: {now:.1f} MB", flush=True)
        mapped = usage.megabytes(server.pid, "Pss_File")
    print(f"at most {most:.1f} MB, which is {most / warm - 1:.1%} more; and {mapped:.0f} MB of mapped files")
    raise typer.Exit(most >= warm * (1 + _MOST_GROWTH))


def _different_addresses() -> Iterator[str]:
    """Each has a number and a word of its own, so that any cache by word or by text must fill."""
    models = addresses_in_real_towns(_MODELS)
    chance = random.Random(_SEED)
    for number in count(1):
        word = "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 10))).title()
        yield f"{word} House {number}, {chance.choice(models)}"


if __name__ == "__main__":
    typer.run(main)
