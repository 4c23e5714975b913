"""Sums a postcode's rows up into one area with its towns."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from sqlalchemy import bindparam, select

from model_store.text.postcodes import postcode_key
from resolver.geometry import Point, km_between, median_point, radius_km
from resolver.records import Postcode
from resolver.store.schema import insert_sql, place_facts, postcode_towns, postcodes, to_sql

_POPULATION = to_sql(select(place_facts.c.population).where(place_facts.c.id == bindparam("id")))
_ADD_TOWN = insert_sql(postcode_towns)

_Populations = Callable[[int | None], int]


def write_postcodes(database: sqlite3.Connection, rows: Iterable[Postcode]) -> None:
    """Stores the rows, which come sorted by country and code."""

    @cache
    def population_of(town_id: int | None) -> int:
        is_listed = town_id is not None and town_id > 0
        found = database.execute(_POPULATION, {"id": town_id}).fetchone() if is_listed else None
        return found[0] if found else 0

    database.executemany(insert_sql(postcodes), _areas(database, rows, population_of))


def _areas(
    database: sqlite3.Connection, rows: Iterable[Postcode], population_of: _Populations
) -> Iterator[tuple[Any, ...]]:
    for (key, country), group in groupby(rows, lambda row: (postcode_key(row.code), row.country)):
        members = list(group)
        main, spread = members[0], 0
        lat, lon = main.lat, main.lon
        town_ids = {row.town_id for row in members if row.town_id}
        if len(members) > 1:
            main, (lat, lon) = _main_row_and_centre(members, population_of)
            spread = round(radius_km(Point(lat, lon), members))
        if len(town_ids) > 1:
            database.executemany(_ADD_TOWN, [(key, country, town_id) for town_id in town_ids])
        areas = main.region_id, main.county_id, main.town_id
        yield key, country, members[0].code, lat, lon, spread, *areas, len(town_ids), main.source, main.source_id


def _main_row_and_centre(rows: list[Postcode], population_of: _Populations) -> tuple[Postcode, Point]:
    """Most of a code's addresses are in its most populous town."""
    populations = [population_of(row.town_id) for row in rows]
    largest = max(populations)
    in_largest = [row for row, population in zip(rows, populations, strict=True) if population == largest]
    centre = median_point(in_largest)
    return min(in_largest, key=lambda row: km_between(centre, row)), centre
