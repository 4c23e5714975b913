"""Measures street-level geocoding over HTTP, on three complete towns and one county's TIGER edges."""

import csv
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple

import httpx
import typer

from benchmarks.respelling import Respeller, mistyped
from resolver.geometry import Point, km_between
from resolver.sources.address_layouts import AddressRecord
from resolver.sources.addresses import address_tables
from service.limits import MAX_BATCH_TEXTS
from tests.server import run_waypost, running_server

_SEED = 5
_RIGHT_M = 25
_LEFT_OUT = 20
_HOUSE_LAYERS = ("address", "interpolation")
_LETTERS_UNTYPED = 3


class Town(NamedTuple):
    name: str
    file: str
    language: str
    template: str
    focus: Point


TOWNS = (
    Town("Paris", "fr-ban-adresses-75.csv.gz", "fr", "{number} {street}, {postcode} Paris", Point(48.857, 2.352)),
    Town(
        "Kingston",
        "complete-ca-on-kingston.csv.gz",
        "en",
        "{number} {street}{unit}, {city}, ON {postcode}",
        Point(44.23, -76.48),
    ),
    Town(
        "Montpelier",
        "complete-us-vt-montpelier.csv.gz",
        "en",
        "{number} {street}, {city}, VT {postcode}",
        Point(44.26, -72.575),
    ),
)
_EDGES, _POINTS = "tl_2020_37143_edges.zip", "points-us-nc-perquimans.csv.gz"


class Result(NamedTuple):
    text: str
    metres: float
    properties: dict[str, Any]

    @property
    def layer(self) -> str:
        return self.properties.get("layer", "")


def main(
    data: Annotated[Path, typer.Option(exists=True, help="The folder with formats/ and conventions/.")],
    rows: Annotated[int, typer.Option(help="Addresses to ask for, in each town and way.")] = 2000,
    misses: Annotated[int, typer.Option(help="Wrong answers to print for each figure.")] = 0,
    seed: int = _SEED,
) -> None:
    files = data / "formats"
    records = {town: _records(files / town.file) for town in TOWNS}
    chance = random.Random(seed)

    def sample(pool: Sequence[AddressRecord]) -> list[AddressRecord]:
        return chance.sample(pool, min(rows, len(pool)))

    def show(name: str, results: list[Result], is_right: Callable[[Result], bool]) -> None:
        print(f"{name}: {sum(map(is_right, results)) / len(results):.1%} of {len(results):,}")
        for result in [result for result in results if not is_right(result)][:misses]:
            print(f"    {result.text} → {result.properties.get('label')} ({result.layer}, {result.metres:.0f} m)")

    with _serving([files / town.file for town in TOWNS]) as client:
        for town, own in records.items():
            respell = Respeller(data / "conventions/libpostal-dictionaries.tar.gz", town.language, seed)
            asked = sample(own)
            for way, texts in {
                "as written": [_written(town, row) for row in asked],
                "in a hurry": [respell.hurried(_written(town, row), row.street) for row in asked],
                "with a typo": [_written(town, row._replace(street=mistyped(row.street, chance))) for row in asked],
            }.items():
                show(
                    f"{town.name}, {way}, within {_RIGHT_M} m",
                    _ask(client, texts, asked),
                    lambda r: r.metres <= _RIGHT_M,
                )
            _autocomplete(client, town, asked[: rows // 2], show)

    for what, key in ("addresses", _address), ("streets", _street):
        kept, left_out = [], {}
        for town, own in records.items():
            keys = sorted(set(map(key, own)))
            dropped = set(chance.sample(keys, len(keys) // _LEFT_OUT))
            kept += [row for row in own if key(row) not in dropped]
            left_out[town] = [row for row in own if key(row) in dropped]
        with _serving_records(kept) as client:
            for town, own in left_out.items():
                asked = sample(list({_address(row): row for row in reversed(own)}.values()))
                results = _ask(client, [_written(town, row._replace(unit="")) for row in asked], asked)
                if what == "streets":
                    show(
                        f"{town.name}, streets left out, not given a house",
                        results,
                        lambda r: r.layer not in _HOUSE_LAYERS,
                    )
                else:
                    show(
                        f"{town.name}, addresses left out, not called address", results, lambda r: r.layer != "address"
                    )
                    _show_errors(results)

    with _serving([files / _EDGES]) as client:
        asked = _records(files / _POINTS)
        print("Perquimans County, from its TIGER edges alone")
        _show_errors(_ask(client, [f"{row.line}, {row.city}, NC {row.postcode}" for row in asked], asked))


def _autocomplete(client: httpx.Client, town: Town, asked: list[AddressRecord], show: Callable[..., None]) -> None:
    results, milliseconds = [], []
    for row in asked:
        text = f"{row.number} {_street(row)[: max(1, len(_street(row)) - _LETTERS_UNTYPED)]}"
        start = time.perf_counter()
        reply = client.get("/autocomplete", params={"q": text, **town.focus._asdict()})
        milliseconds.append(1000 * (time.perf_counter() - start))
        offered = [_result(text, row, feature) for feature in reply.json()["features"]]
        wanted = [
            result
            for result in offered
            if result.layer == "address"
            and result.properties["name"].casefold() == f"{row.number} {_street(row)}".casefold()
        ]
        results.append(wanted[0] if wanted else Result(text, float("inf"), offered[0].properties if offered else {}))
    show(f"{town.name}, among the first five suggestions", results, lambda result: result.metres < float("inf"))
    print(f"    median {median(milliseconds):.1f} ms, p99 {quantiles(milliseconds, n=100)[-1]:.1f} ms")


def _show_errors(results: list[Result]) -> None:
    estimates = [result for result in results if result.layer == "interpolation"]
    held = sum(result.metres <= result.properties["uncertainty_m"] for result in estimates)
    print(
        f"    median error {median(result.metres for result in results):.1f} m of {len(results):,}; "
        f"{len(estimates) / len(results):.0%} interpolated, with {median(one.metres for one in estimates):.1f} m, "
        f"and {held / len(estimates):.0%} of those within uncertainty_m"
    )


def _records(path: Path) -> list[AddressRecord]:
    return [row for table in address_tables(path) for row in table.records if row and row.point]


def _street(row: AddressRecord) -> str:
    """Without the number, which some rows of the BAN repeat."""
    return row.street.removeprefix(row.number.replace(" ", "").upper() + " ")


def _address(row: AddressRecord) -> tuple[str, str]:
    return row.number, _street(row)


def _written(town: Town, row: AddressRecord) -> str:
    return town.template.format_map(row._asdict() | {"unit": row.unit and f" Unit {row.unit}"}).strip()


def _ask(client: httpx.Client, texts: list[str], rows: list[AddressRecord]) -> list[Result]:
    answers = []
    for start in range(0, len(texts), MAX_BATCH_TEXTS):
        answers += client.post("/geocode/batch", json={"texts": texts[start : start + MAX_BATCH_TEXTS]}).json()[
            "results"
        ]
    return [
        _result(text, row, answer["features"][0]) if answer["features"] else Result(text, float("inf"), {})
        for text, row, answer in zip(texts, rows, answers, strict=True)
    ]


def _result(text: str, row: AddressRecord, feature: dict[str, Any]) -> Result:
    assert row.point
    return Result(
        text, 1000 * km_between(row.point, Point(*feature["geometry"]["coordinates"][::-1])), feature["properties"]
    )


@contextmanager
def _serving(paths: list[Path]) -> Iterator[httpx.Client]:
    with TemporaryDirectory() as folder:
        out = f"{folder}/gazetteer.sqlite"
        run_waypost("gazetteer", "build", "--out", out, *(f"--addresses={path}" for path in paths)).check_returncode()
        with running_server("--gazetteer", out, "--workers", "1") as server:
            yield server.client


@contextmanager
def _serving_records(records: list[AddressRecord]) -> Iterator[httpx.Client]:
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "kept.csv")).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["number", "street", "unit", "city", "postcode", "lat", "lon"])
            writer.writerows([*row[:4], row.postcode, *row.point] for row in records if row.point)
        with _serving([path]) as client:
            yield client


if __name__ == "__main__":
    typer.run(main)
