"""Builds a gazetteer of millions of generated places, and compares its queries with the embedded one's.

    python -m benchmarks.gazetteer_scale --places 5000000

It needs about 10 GB of disk under --scratch. Times are the resolver's own, in CPU seconds, without the parser.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from model_store.labels import Span
from resolver.embedded import embedded_gazetteer
from resolver.query import Query
from resolver.resolve import Resolver
from resolver.store.opening import connect_read_only

MOST_BYTES = 2 * 10**9
MOST_SLOWDOWN = 2

# Half of the places are in one country, which a build must not hold in memory at once.
_COUNTRIES = ("IN",) * 5 + ("CN", "BR", "RU", "ID", "MX")
_FIRST_ID = 100_000_000
_POLYGON_SHARE = 0.05
_POLYGON_DEGREES = 0.01
_QUERIES = 3_000
_TOWNS = """SELECT town.name, country.name, town.country, town.latitude, town.longitude
    FROM spr town JOIN countries ON code = town.country JOIN spr country ON country.id = countries.id
    WHERE town.placetype = 'locality'"""


def generate(path: Path, count: int) -> None:
    """A Who's On First file of towns near real ones, with names spliced from real ones."""
    with closing(connect_read_only(embedded_gazetteer())) as embedded:
        real = {code: embedded.execute(f"{_TOWNS} AND code = ?", [code]).fetchall() for code in set(_COUNTRIES)}
    random = Random(0)
    bodies = (_body(_FIRST_ID + number, real[random.choice(_COUNTRIES)], random) for number in range(count))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE geojson (id INTEGER PRIMARY KEY, body TEXT, is_alt BOOLEAN)")
        database.executemany("INSERT INTO geojson VALUES (?, ?, 0)", enumerate(bodies, _FIRST_ID))


def _body(wof_id: int, real: list[Any], random: Random) -> str:
    (first, _, country, lat, lon), (second, *_) = random.choices(real, k=2)
    name, other_name = (a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a, b in ((first, second), (second, first)))
    lat, lon = round(lat + random.gauss(0, 0.3), 5), round(min(179, lon + random.gauss(0, 0.3)), 5)
    geometry: dict[str, Any] = {"type": "Point", "coordinates": [lon, lat]}
    if random.random() < _POLYGON_SHARE:
        corners = [[lon + x * _POLYGON_DEGREES, lat + y * _POLYGON_DEGREES] for x, y in ((-1, -1), (1, -1), (0, 1))]
        geometry = {"type": "Polygon", "coordinates": [[*corners, corners[0]]]}
    properties = {
        "wof:id": wof_id,
        "wof:placetype": "locality",
        "wof:name": name,
        "wof:country": country,
        "wof:population": int(100 * random.paretovariate(1.2)),
        "name:eng_x_variant": [other_name],
        "geom:latitude": lat,
        "geom:longitude": lon,
    }
    return orjson.dumps({"properties": properties, "geometry": geometry}).decode()


def build(source: Path, out: Path) -> tuple[float, int]:
    """The build's CPU seconds and peak resident bytes."""
    command = [Path(sys.executable).with_name("waypost"), "gazetteer", "build", "--wof", source, "--out", out]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit("The build failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def time_queries(path: Path) -> dict[str, list[float]]:
    """The milliseconds of each query, by kind, for towns drawn from the gazetteer itself."""
    with closing(connect_read_only(path)) as database:
        towns = database.execute(f"{_TOWNS} ORDER BY town.id * 2654435761 % 1000003 LIMIT {_QUERIES}").fetchall()
    with closing(Resolver(path)) as resolver:
        return {
            "geocode": [_milliseconds(resolver.resolve, [query]) for query in _queries(towns)],
            "reverse": [_milliseconds(resolver.reverse, lat + 0.01, lon) for *_, lat, lon in towns],
        }


def _queries(towns: list[Any]) -> Iterator[Query]:
    """Every other one names its country."""
    for number, (name, country, *_) in enumerate(towns):
        text = f"{name}, {country}"
        spans = [Span("locality", name, 0, len(name)), Span("country", country, len(text) - len(country), len(text))]
        yield Query(text, spans) if number % 2 else Query(name, spans[:1])


def _milliseconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return (time.process_time() - start) * 1000


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--places", type=int, default=5_000_000)
    options.add_argument("--scratch", type=Path, help="where to work; by default the system's temporary folder")
    arguments = options.parse_args()
    with TemporaryDirectory(dir=arguments.scratch) as folder:
        source, out = Path(folder, "generated.db"), Path(folder, "gazetteer.sqlite")
        generate(source, arguments.places)
        seconds, peak = build(source, out)
        print(
            f"Build: {seconds:.0f} CPU seconds, {peak / 1e6:.0f} MB at most, a file of {out.stat().st_size >> 20} MiB"
        )
        embedded, generated = time_queries(embedded_gazetteer()), time_queries(out)
    for kind in embedded:
        for name, times in ("embedded", embedded[kind]), ("generated", generated[kind]):
            print(f"{kind}, {name}: median {median(times):.3f} ms, slowest {max(times):.1f} ms")
    is_quick = median(generated["geocode"]) <= MOST_SLOWDOWN * median(embedded["geocode"])
    return 0 if peak < MOST_BYTES and is_quick else 1


if __name__ == "__main__":
    sys.exit(main())
