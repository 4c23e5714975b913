"""Measures every way into Waypost. `make bench` runs this."""

import random
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import beside_libpostal, commands, concurrency, devices, files, interfaces
from benchmarks.libpostal import Libpostal
from benchmarks.rows import invented_rows, read_rows
from tests.server import running_server

_SEED = 0
_INVENTED_ROWS = 10_000
_LEAST_ROWS = 1000


class Part(StrEnum):
    LIBPOSTAL = "libpostal"
    LOAD = "load"
    INTERFACES = "interfaces"
    INPUTS = "inputs"
    DEVICES = "devices"
    COMMANDS = "commands"
    FILES = "files"


def main(
    rows: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Addresses to send. Without it they are invented.")
    ] = None,
    libpostal: Annotated[Path | None, typer.Option(exists=True, help="libpostal's shared library.")] = None,
    libpostal_data: Annotated[Path | None, typer.Option(exists=True, help="libpostal's data folder.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="Fresh servers for each endpoint. Medians are reported.")] = 3,
    only: Annotated[list[Part] | None, typer.Option(help="A part to run. Repeatable; by default all.")] = None,
    file_rows: Annotated[int, typer.Option(min=1, help="The rows of the large file.")] = 1_000_000,
) -> None:
    if (libpostal is None) != (libpostal_data is None):
        raise typer.BadParameter("--libpostal and --libpostal-data must be given together.")
    texts = list(dict.fromkeys(read_rows(rows) if rows else invented_rows(_INVENTED_ROWS, _SEED)))
    if len(texts) < _LEAST_ROWS:
        raise typer.BadParameter(f"--rows needs at least {_LEAST_ROWS} different addresses.")
    random.Random(_SEED).shuffle(texts)

    def compare() -> None:
        peer = Libpostal(libpostal, libpostal_data) if libpostal and libpostal_data else None
        beside_libpostal.compare(texts, peer, runs)

    parts = {
        Part.LIBPOSTAL: compare,
        Part.LOAD: lambda: concurrency.measure(texts),
        Part.INTERFACES: lambda: interfaces.measure_endpoints(texts),
        Part.INPUTS: lambda: interfaces.measure_inputs(texts),
        Part.DEVICES: lambda: devices.measure(texts),
        Part.COMMANDS: lambda: commands.measure(texts),
        Part.FILES: lambda: files.measure(texts, (100, file_rows // 10 or 1, file_rows)),
    }
    # The very first start unpacks and compiles, which is not what is measured.
    with running_server():
        pass
    for part in only or Part:
        print(f"\n## {part}\n", flush=True)
        parts[part]()


if __name__ == "__main__":
    typer.run(main)
