"""Measures `waypost geocode --input` on CSV files of several sizes, beside the batch endpoint on the same rows."""

import csv
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from benchmarks import usage
from benchmarks.rows import invented_rows
from service.files.columns import choose_columns
from service.files.formats import named_format
from service.files.queries import Questions
from service.files.reading import input_format, read_table
from service.files.results import Task
from service.files.source import Source
from service.limits import MAX_BATCH_TEXTS
from tests.server import WAYPOST, running_server

_SIZES = (100, 100_000, 1_000_000)
_BATCH_ROWS = 100_000
_SEED = 0
_INVENTED_ROWS = 10_000
_SECONDS_BETWEEN_LOOKS = 0.1


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    own_megabytes: float
    file_megabytes: float


def main(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, dir_okay=False, help="Files with obvious headers. Without any, rows are invented."),
    ] = None,
    size: Annotated[list[int] | None, typer.Option(min=1, help="The rows of a file. Repeat it for several.")] = None,
    batch_rows: Annotated[int, typer.Option(min=1, help="The most rows to send to the batch endpoint.")] = _BATCH_ROWS,
    workers: Annotated[int | None, typer.Option(min=1, help="By default, what the command chooses.")] = None,
) -> None:
    sizes = size or _SIZES
    found = (text for path in sources or () for text in islice(_addresses(path), max(sizes)))
    distinct = list(dict.fromkeys(found)) or invented_rows(_INVENTED_ROWS, _SEED)
    random.Random(_SEED).shuffle(distinct)
    measure(distinct, sizes, batch_rows, workers)


def measure(
    distinct: Sequence[str], sizes: Sequence[int], batch_rows: int = _BATCH_ROWS, workers: int | None = None
) -> None:
    """If the addresses are too few, they come round again."""
    texts = list(islice(cycle(distinct), max(sizes)))
    batch_rate = _batch_rate(texts[:batch_rows])
    print(f"{min(len(distinct), len(texts)):,} different addresses")
    print(f"POST /geocode/batch, {len(texts[:batch_rows]):,} rows: {batch_rate:,.0f} per CPU-second\n")
    print("| rows | seconds | per CPU-second | of the batch endpoint's | peak own MB | peak mapped MB |")
    print("|--:|--:|--:|--:|--:|--:|")
    for count in sizes:
        run = _run(texts[:count], ["--workers", str(workers)] if workers else [])
        rate = count / run.cpu_seconds
        memory = f"{run.own_megabytes:.0f} | {run.file_megabytes:.0f}"
        print(f"| {count:,} | {run.seconds:.1f} | {rate:,.0f} | {rate / batch_rate:.0%} | {memory} |", flush=True)


def _addresses(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        source = Source(file, str(path))
        table = read_table(source, input_format(source, named_format(path), (), None), "csv", (), None, None)
        questions = map(Questions(choose_columns(table.names, {}), Task("parse", {})), table.rows())
        yield from (question["text"] for question in questions if isinstance(question, dict))


def _batch_rate(texts: Sequence[str]) -> float:
    """The server's start is not counted, while the command's is."""
    with running_server("--workers", "1") as server:
        before = usage.cpu_seconds(server.pid)
        for start in range(0, len(texts), MAX_BATCH_TEXTS):
            batch = {"texts": texts[start : start + MAX_BATCH_TEXTS]}
            server.client.post("/geocode/batch", json=batch).raise_for_status()
        return len(texts) / (usage.cpu_seconds(server.pid) - before)


def _run(texts: Sequence[str], flags: Sequence[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "address"), *enumerate(texts)])
        start, own, mapped = time.monotonic(), 0.0, 0.0
        command = [WAYPOST, "geocode", "--input", source, "--output", output, *flags]
        with subprocess.Popen(command) as process:
            # Its usage includes that of the workers, which it waits for.
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                own = max(own, _megabytes_of_family(process.pid, "Pss_Anon"))
                mapped = max(mapped, _megabytes_of_family(process.pid, "Pss_File"))
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        _, status, used = ended
        if status:
            raise RuntimeError("The command failed.")
        return Run(time.monotonic() - start, used.ru_utime + used.ru_stime, own, mapped)


def _megabytes_of_family(pid: int, kind: str) -> float:
    """0 if a process ends while it is being looked at."""
    with suppress(OSError, StopIteration):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return sum(usage.megabytes(int(member), kind) for member in (pid, *children))
    return 0.0


if __name__ == "__main__":
    typer.run(main)
