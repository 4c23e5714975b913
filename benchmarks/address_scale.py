"""Builds a gazetteer of many generated addresses, and compares its queries' speed with that of a real town's."""

import random
import resource
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.invented_addresses import write_addresses
from resolver.embedded import embedded_gazetteer
from resolver.sources.addresses import address_tables
from tests.server import WAYPOST, running_server

_SEED = 0
_QUERIES = 1000


def main(
    real: Annotated[Path, typer.Option(exists=True, help="A real town's address file, such as the BAN's for Paris.")],
    rows: Annotated[int, typer.Option(help="Addresses to generate.")] = 20_000_000,
) -> None:
    chance = random.Random(_SEED)
    with TemporaryDirectory() as folder:
        generated = Path(folder, "generated.csv")
        asked = write_addresses(generated, rows, _QUERIES, _SEED)
        records = [row for table in address_tables(real) for row in table.records if row]
        real_asked = [
            f"{row.number} {row.street}, {row.postcode} {row.city}" for row in chance.sample(records, _QUERIES)
        ]

        print("| file | rows | rows a CPU-second | rows a second | bytes a row | peak MB | median query ms | found |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        # The smaller first, since the peak is that of all child processes so far.
        for path, count, texts in (real, len(records), real_asked), (generated, rows, asked):
            out = Path(folder, "gazetteer.sqlite")
            cells = [path.name, f"{count:,}", *_build(path, count, out), *_query(out, chance.sample(texts, len(texts)))]
            print(f"| {' | '.join(cells)} |", flush=True)


def _build(path: Path, rows: int, out: Path) -> list[str]:
    """The whole command is timed, with its start and its copy of the embedded places."""
    embedded_bytes = embedded_gazetteer().stat().st_size
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run([WAYPOST, "gazetteer", "build", "--out", out, "--addresses", path], check=True, capture_output=True)
    after, seconds = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic() - start
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    figures = rows / cpu_seconds, rows / seconds, (out.stat().st_size - embedded_bytes) / rows, after.ru_maxrss / 1000
    return [f"{figure:,.0f}" for figure in figures]


def _query(gazetteer: Path, texts: list[str]) -> list[str]:
    milliseconds, found = [], 0
    with running_server("--gazetteer", str(gazetteer), "--workers", "1") as server:
        for text in texts:
            start = time.perf_counter()
            features = server.client.get("/geocode", params={"q": text}).json()["features"]
            milliseconds.append(1000 * (time.perf_counter() - start))
            found += bool(features) and features[0]["properties"]["layer"] == "address"
    return [f"{median(milliseconds):.2f}", f"{found / len(texts):.1%}"]


if __name__ == "__main__":
    typer.run(main)
