"""Readers of GeoNames' dump and postal files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from resolver.errors import GazetteerError
from resolver.geometry import is_on_earth
from resolver.sources.files import find_files, read_rows

_POLE_LAT = 90
_TOWN_FILES = r"cities\d+"
_POSTAL_FILES = r"(postal-)?(allCountries|[A-Z]{2})"
_FULL_POSTAL_FILES = r"(postal-)?[A-Z]{2}[_-]full"


class CountryRow(NamedTuple):
    id: int
    code: str
    alpha3: str
    name: str
    population: int


class AreaRow(NamedTuple):
    """A first- or second-level division; `path` is like "US.OR" or "US.OR.051"."""

    id: int
    path: str
    name: str


class TownRow(NamedTuple):
    id: int
    name: str
    other_names: list[str]
    lat: float
    lon: float
    country: str
    admin1: str
    admin2: str
    population: int


class PostalRow(NamedTuple):
    country: str
    code: str
    place_name: str
    admin1_name: str
    admin1: str
    admin2_name: str
    admin2: str
    lat: float
    lon: float


def has_towns(folder: Path) -> bool:
    return bool(find_files(folder, _TOWN_FILES))


def read_countries(folder: Path) -> Iterator[CountryRow]:
    path = _required(folder, "countryInfo")
    return read_rows(path, lambda row: CountryRow(int(row[16]), row[0], row[1], row[4], int(row[7] or 0)))


def read_areas(folder: Path) -> Iterator[AreaRow]:
    """Regions, then counties."""
    for stem in ("admin1CodesASCII", "admin2Codes"):
        rows = read_rows(_required(folder, stem), lambda row: AreaRow(int(row[3] or 0), row[0], row[1]))
        yield from (row for row in rows if row.id)


def read_towns(folder: Path) -> Iterator[TownRow]:
    """The towns of every cities file in the folder; a town may be in several."""
    for path in find_files(folder, _TOWN_FILES):
        yield from read_rows(path, _town)


def read_postal_rows(folder: Path, skipped: Counter[str], full: bool = False) -> Iterator[PostalRow]:
    """The rows of allCountries and of single countries' files, or else those of the files of `full` codes."""
    for path in find_files(folder, _FULL_POSTAL_FILES if full else _POSTAL_FILES):
        for row in read_rows(path, _postal_row):
            # Canada's H0H is Santa's, at the pole.
            if row and (row.lat or row.lon) and abs(row.lat) < _POLE_LAT:
                yield row
            else:
                skipped["postcode row without a point"] += 1


def _required(folder: Path, stem: str) -> Path:
    if paths := find_files(folder, stem):
        return paths[0]
    raise GazetteerError(f"{folder} has no {stem}.txt, which GeoNames' towns need beside them.")


def _town(row: list[str]) -> TownRow:
    other_names = [name.strip() for name in row[3].split(",") if name.strip()]
    lat, lon = _point(row[4], row[5])
    return TownRow(int(row[0]), row[1], other_names, lat, lon, row[8], row[10], row[11], int(row[14] or 0))


def _postal_row(row: list[str]) -> PostalRow | None:
    if len(row[0]) != len("US"):
        raise ValueError("not a country code")
    if not row[9] or not row[10]:
        return None
    return PostalRow(row[0], row[1], row[2], row[3], row[4], row[5], row[6], *_point(row[9], row[10]))


def _point(lat: str, lon: str) -> tuple[float, float]:
    point = float(lat), float(lon)
    if not is_on_earth(*point):
        raise ValueError("not a latitude and longitude")
    return point
