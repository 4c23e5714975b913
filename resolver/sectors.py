"""Full British, Canadian and Dutch postcodes. There are millions, so they travel in arrays, a sector at a time.

A sector is the codes that differ only in their last two characters.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from resolver.records import GEONAMES, WHOSONFIRST, Postcode

STEPS_PER_DEGREE = 1_000_000
# Part of the gazetteer's format. An id of 0 is none, and only Who's On First gives a code an id.
CODE_LAYOUT = np.dtype([("ending", "S2"), ("lat", "<i4"), ("lon", "<i4"), ("town_id", "<i8"), ("source_id", "<i8")])

_ENDING = 2
# The group is the district, which is an ordinary postcode too.
_FULL_KEYS = {
    "GB": re.compile("([A-Z]{1,2}[0-9][A-Z0-9]?)[0-9][A-Z]{2}"),
    "CA": re.compile("([A-Z][0-9][A-Z])[0-9][A-Z][0-9]"),
    "NL": re.compile("([0-9]{4})[A-Z]{2}"),
}
FULL_CODE_COUNTRIES = frozenset(_FULL_KEYS)


def district_of(country: str, key: str) -> str | None:
    """The first part of a full code: "SW1A" of "SW1A2AA". None for any other code."""
    found = _FULL_KEYS[country].fullmatch(key) if country in _FULL_KEYS else None
    return found[1] if found else None


def sector_prefix(key: str) -> str:
    return key[:-_ENDING]


class Sector(NamedTuple):
    """`codes` is an array in CODE_LAYOUT."""

    prefix: str
    country: str
    region_id: int | None
    county_id: int | None
    codes: bytes

    @classmethod
    def of(cls, rows: Sequence[Postcode]) -> "Sector":
        """The sector of rows that have one code each, without spaces. It lies in the areas of the middle one."""
        codes = [
            (row.code[-_ENDING:], _steps(row.lat), _steps(row.lon), row.town_id or 0, row.source_id or 0)
            for row in rows
        ]
        middle = rows[len(rows) // 2]
        array = np.array(codes, CODE_LAYOUT)
        return cls(sector_prefix(middle.code), middle.country, middle.region_id, middle.county_id, array.tobytes())

    @property
    def array(self) -> np.ndarray:
        return np.frombuffer(self.codes, CODE_LAYOUT)

    def find(self, key: str) -> Postcode | None:
        array = self.array
        return next(self._rows(array[array["ending"] == key[-_ENDING:].encode()]), None)

    def rows(self) -> Iterator[Postcode]:
        return self._rows(self.array)

    def _rows(self, codes: np.ndarray) -> Iterator[Postcode]:
        for ending, lat, lon, town_id, source_id in codes.tolist():
            key = self.prefix + ending.decode()
            district = district_of(self.country, key) or ""
            point = lat / STEPS_PER_DEGREE, lon / STEPS_PER_DEGREE
            ids = self.region_id, self.county_id, town_id or None
            source = WHOSONFIRST if source_id else GEONAMES
            yield Postcode(
                self.country, f"{district} {key[len(district) :]}", "", *point, *ids, source, source_id or None
            )


def _steps(degrees: float) -> int:
    return round(degrees * STEPS_PER_DEGREE)
