"""Builds a gazetteer of many generated addresses, and compares its queries' speed with that of a real town's."""

import random
import resource
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from faker import Faker

from resolver.embedded import embedded_gazetteer, read_postcodes
from resolver.sources.addresses import address_tables
from tests.server import WAYPOST, running_server

_SEED = 0
_QUERIES = 1000
_TYPES = {"US": "{} St|{} Ave|N {} Rd|{} Dr|{} Ct", "FR": "Rue {}|Avenue {}|Chemin de {}", "DE": "{}straße|{}weg"}
_LOCALES = {"US": "en_US", "FR": "fr_FR", "DE": "de_DE"}
_NAMES = 3000
_MEAN_HOUSES = 25
_MEAN_STREETS = 40
_ZONE_DEGREES = 0.02
_HOUSE_DEGREES = 0.0001


def main(
    real: Annotated[Path, typer.Option(exists=True, help="A real town's address file, such as the BAN's for Paris.")],
    rows: Annotated[int, typer.Option(help="Addresses to generate.")] = 20_000_000,
) -> None:
    chance = random.Random(_SEED)
    with TemporaryDirectory() as folder:
        generated, asked = Path(folder, "generated.csv"), []
        with generated.open("w", encoding="utf-8") as file:
            file.write("LON,LAT,NUMBER,STREET,UNIT,CITY,DISTRICT,REGION,POSTCODE\n")
            for _, (line, text) in zip(range(rows), _addresses(chance), strict=False):
                file.write(line)
                if chance.random() < _QUERIES / rows:
                    asked.append(text)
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


def _addresses(chance: random.Random) -> Iterator[tuple[str, str]]:
    """Rows of invented streets in real towns, each with its query."""
    Faker.seed(_SEED)
    fakers = {country: Faker(locale) for country, locale in _LOCALES.items()}
    names = {country: [faker.last_name() for _ in range(_NAMES)] for country, faker in fakers.items()}
    places = [
        row for row in read_postcodes() if row.country in _TYPES and row.code.isdigit() and row.place_name.isalpha()
    ]
    chance.shuffle(places)
    for country, code, town, lat, lon, *_ in places:
        count = int(chance.expovariate(1 / _MEAN_STREETS)) + 1
        streets = {
            chance.choice(_TYPES[country].split("|")).format(chance.choice(names[country])) for _ in range(count)
        }
        for street in sorted(streets):
            south, west = chance.gauss(lat, _ZONE_DEGREES), chance.gauss(lon, _ZONE_DEGREES)
            for number in range(1, int(chance.expovariate(1 / _MEAN_HOUSES)) + 2):
                point = f"{west + number * _HOUSE_DEGREES:.7f},{south + number % 2 * _HOUSE_DEGREES:.7f}"
                line = f"{street} {number}" if country == "DE" else f"{number} {street}"
                place = f"{town} {code}" if country == "US" else f"{code} {town}"
                yield f"{point},{number},{street},,{town},,,{code}\n", f"{line}, {place}"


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
