"""The wall time of the commands, each from a cold start."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.invented_addresses import write_addresses
from tests.server import WAYPOST

_SEED = 0
_STARTS = 5
_ADDRESSES = 1_000_000


def measure(texts: Sequence[str]) -> None:
    print("| command | seconds |")
    print("|---|--:|")
    for command in "parse", "geocode":
        _show(f"waypost {command} TEXT", median(_seconds(WAYPOST, command, "--", text) for text in texts[:_STARTS]))
    with TemporaryDirectory() as folder:
        source = Path(folder, "addresses.csv")
        write_addresses(source, _ADDRESSES, 0, _SEED)
        build = WAYPOST, "gazetteer", "build", "--addresses", source, "--out", Path(folder, "gazetteer.sqlite")
        _show("waypost gazetteer build --addresses", _seconds(*build), f", {_ADDRESSES:,} rows")
        first_start = _seconds(WAYPOST, "geocode", "Paris", WAYPOST_CACHE_DIR=f"{folder}/cache")
        _show("waypost geocode TEXT", first_start, ", the first time: unpacking and compiling")
        train = WAYPOST.with_name("waypost-train"), "all", Path(folder, "run"), "--config", "tiny"
        _show("waypost-train all --config tiny", _seconds(*train))


def _seconds(*command: str | Path, **environment: str) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.monotonic() - start


def _show(command: str, seconds: float, note: str = "") -> None:
    print(f"| `{command}`{note} | {seconds:.2f} |", flush=True)
