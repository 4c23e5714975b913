"""Gives full postcodes ("SW1A 2AA") their towns and areas, and gathers them into sectors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from model_store.text.postcodes import postcode_key
from resolver.geometry import km_to_each
from resolver.importing.town_finder import TownFinder
from resolver.records import Postcode
from resolver.sectors import district_of, sector_prefix

# A rural district has many more villages than rows, so only a nearby row tells a code's town.
_SAME_TOWN_KM = 12


def keyed_full_codes(rows: Iterable[Postcode]) -> Iterator[Postcode]:
    """The rows of full codes, each with its key for a code."""
    for row in rows:
        key = postcode_key(row.code)
        if district_of(row.country, key):
            yield row._replace(code=key)


def by_sector(rows: Iterable[Postcode]) -> Iterator[list[Postcode]]:
    """Groups keyed rows that come sorted by sector, with one row for each code."""
    for _, members in groupby(rows, lambda row: (row.country, sector_prefix(row.code))):
        yield list({row.code: row for row in members}.values())


class FullCodeLinker:
    """Links a code to the town that its row names, or else to that of its district's nearest row."""

    def __init__(self, finder: TownFinder, postcodes: Iterable[Postcode]) -> None:
        self._finder = finder
        self._districts: dict[tuple[str, str | None], list[Postcode]] = defaultdict(list)
        for row in postcodes:
            self._districts[row.country, row.code].append(row)

    def link(self, sector: list[Postcode]) -> list[Postcode]:
        first = sector[0]
        linked = self._by_district(sector, self._districts.get((first.country, district_of(first.country, first.code))))
        towns = {name: self._finder.find(row) for name, row in {row.place_name: row for row in linked}.items()}
        return [
            row._replace(region_id=town.region_id, county_id=town.county_id, town_id=town.id)
            if (town := towns[row.place_name])
            else row
            for row in linked
        ]

    @staticmethod
    def _by_district(sector: list[Postcode], district: list[Postcode] | None) -> list[Postcode]:
        if not district:
            return sector
        lats, lons = np.array([(row.lat, row.lon) for row in sector]).T
        km = np.array([km_to_each(row, lats, lons) for row in district])
        nearest = [district[index] for index in km.argmin(axis=0).tolist()]
        return [
            row._replace(
                region_id=near.region_id, county_id=near.county_id, town_id=near.town_id if is_close else row.town_id
            )
            for row, near, is_close in zip(sector, nearest, (km.min(axis=0) <= _SAME_TOWN_KM).tolist(), strict=True)
        ]
