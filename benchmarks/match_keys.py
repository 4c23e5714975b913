"""Measures how often respelt addresses share a `match_key`, and how often neighbours do."""

import random
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, NamedTuple

import httpx
import typer

from benchmarks.respelling import Respeller, unaccented
from resolver.sources.address_layouts import AddressRecord
from resolver.sources.addresses import address_tables
from service.limits import MAX_BATCH_TEXTS
from tests.server import running_server

_SEED = 0


class Country(NamedTuple):
    name: str
    file: str
    language: str
    orders: tuple[str, str]


COUNTRIES = (
    Country(
        "US",
        "us-openaddresses-overture-sample",
        "en",
        ("{line} {unit}, {city}, {region} {postcode}", "{unit}, {line}, {city} {region} {postcode}"),
    ),
    Country("GB", "gb-fsa-food-premises", "en", ("{line}, {city}, {postcode}", "{line}, {postcode} {city}")),
    Country("FR", "fr-bano", "fr", ("{number} {street}, {postcode} {city}", "{street} {number}, {city} {postcode}")),
    Country("DE", "de-schools", "de", ("{line}, {postcode} {city}", "{city} {postcode}, {line}")),
)


def main(
    data: Annotated[Path, typer.Option(exists=True, help="The folder with addresses/ and conventions/.")],
    rows: Annotated[int, typer.Option(help="Pairs of each kind in each country.")] = 3000,
    misses: Annotated[int, typer.Option(help="Wrong pairs to print for each figure.")] = 0,
    seed: int = _SEED,
) -> None:
    chance = random.Random(seed)
    with running_server("--workers", "1") as server:
        for country in COUNTRIES:
            records = _records(data / "addresses" / f"{country.file}.csv.gz")
            respell = Respeller(data / "conventions/libpostal-dictionaries.tar.gz", country.language, seed)
            respelt = [
                (_written(country.orders[0], row), _respelt(country, row, respell, chance))
                for row in chance.sample(records, rows)
            ]
            # Sorted, each address stands beside the one that differs least from it.
            records.sort(
                key=lambda row: (
                    row.postcode,
                    row.city,
                    row.street or row.line.lstrip("0123456789"),
                    row.number,
                    row.line,
                )
            )
            pairs = pairwise(_written(country.orders[0], row) for row in records)
            neighbours = chance.sample(
                [(one, other) for one, other in pairs if _numbers_and_name(one) != _numbers_and_name(other)], rows
            )
            for kind, texts, should_share in ("respelt", respelt, True), ("neighbouring", neighbours, False):
                keys = list(zip(*(_keys(server.client, list(side)) for side in zip(*texts, strict=True)), strict=True))
                shared = [one is not None and one == other for one, other in keys]
                print(f"{country.name}: {sum(shared) / rows:.2%} of {rows:,} {kind} pairs share a key")
                wrong = [
                    (pair, own)
                    for pair, own, is_shared in zip(texts, keys, shared, strict=True)
                    if is_shared != should_share
                ]
                for pair, own in wrong[:misses]:
                    print("   ", *pair, *own, sep="  ‖  ")


def _records(path: Path) -> list[AddressRecord]:
    """Those with a number, street and town. A British line ends in its town, and may start with a building."""
    records = [row for table in address_tables(path) for row in table.records if row and row.postcode]
    records = [row for row in records if row.city or row.line[:1].isdigit()]
    records = [
        row if row.city else row._replace(line=row.line.split(", ")[0], city=row.line.split(", ")[-1])
        for row in records
    ]
    return [
        row
        for row in records
        if row.city != row.line
        and re.search(r"\d.*[a-z]{3}|[a-z]{3}.*\d", f"{row.number} {row.street} {row.line}".lower())
    ]


def _written(order: str, row: AddressRecord) -> str:
    return order.format_map(row._asdict()).replace(" ,", ",").strip(", ")


def _respelt(country: Country, row: AddressRecord, respell: Respeller, chance: random.Random) -> str:
    """Always abbreviated and in one case. Each half of the time, also without accents, and in another order."""
    # A unit that is only a number would read as a house number at the front.
    orders = country.orders[: 1 if row.unit[:1].isdigit() else None]
    short = row._replace(street=respell.plainly_abbreviated(row.street), line=respell.plainly_abbreviated(row.line))
    text = chance.choice([str.lower, str.upper])(_written(chance.choice(orders), short))
    return chance.choice([text, unaccented(text)])


def _numbers_and_name(text: str) -> list[str]:
    """Where these are the same, two rows are more likely one address than neighbours."""
    return [*re.findall(r"\d+[a-z]?", text.casefold()), *re.findall(r"[^\W\d]{4}", text.casefold())[:1]]


def _keys(client: httpx.Client, texts: list[str]) -> list[str | None]:
    batches = (
        {"texts": texts[at : at + MAX_BATCH_TEXTS], "normalize": True} for at in range(0, len(texts), MAX_BATCH_TEXTS)
    )
    return [
        result["match_key"] for batch in batches for result in client.post("/parse/batch", json=batch).json()["results"]
    ]


if __name__ == "__main__":
    typer.run(main)
