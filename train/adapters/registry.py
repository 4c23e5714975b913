"""Picks the adapter for each kind of source."""

import glob
from collections.abc import Iterator
from pathlib import Path

from resolver.sources.addresses import address_tables
from resolver.sources.tables import open_text
from train.adapters.labelled import read_labelled, read_usaddress
from train.adapters.registers import register_addresses
from train.config import Source
from train.corpus.atlas import Atlas
from train.corpus.records import Address, Rejected, Row
from train.errors import TrainingError

_COUNTRIES = {"ban": "FR", "nad": "US", "tiger": "US"}
_COUNTRY_SIZE_POWER = 0.5


def read_source(source: Source, data: Path, atlas: Atlas) -> Iterator[Address | Row | Rejected]:
    country = source.country.upper()
    if source.kind == "gazetteer":
        # Only the country is fixed: the corpus draws a new tuple and a street for each row.
        for code in country.split() or atlas.towns:
            yield from [Address(code)] * max(1, round(len(atlas.towns.get(code, ())) ** _COUNTRY_SIZE_POWER))
        return
    for path in matching_files(data / source.path):
        if source.kind == "labelled":
            yield from read_labelled(path, country)
        elif source.kind == "usaddress":
            yield from read_usaddress(path)
        elif source.kind == "names":
            yield from _read_names(path, country, source.part)
        else:
            records = (record for table in address_tables(path) for record in table.records)
            yield from register_addresses(records, country or _COUNTRIES.get(source.kind, ""), source, atlas)


def matching_files(pattern: Path) -> list[Path]:
    paths = [pattern] if pattern.exists() else sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    if not paths:
        raise TrainingError(f"No file matches {pattern}.")
    return paths


def _read_names(path: Path, country: str, part: str) -> Iterator[Address]:
    with open_text(path) as lines:
        for line in filter(str.strip, lines):
            address = Address(country)
            setattr(address, part, " ".join(line.split()))
            yield address
