"""Adds address files to a gazetteer whose places are already written."""

import gc
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import select

from model_store.text.postcodes import find_postcodes, postcode_key
from resolver.errors import GazetteerError
from resolver.geometry import Point, median_point
from resolver.importing.address_locator import AddressLocator
from resolver.importing.address_merging import merged_houses
from resolver.importing.address_staging import AddressStaging, StagedStreet
from resolver.progress import counted, report
from resolver.records import COUNTRY, REGION, Place, Postcode, Source
from resolver.sources.addresses import address_tables
from resolver.sources.licences import ADDRESS_LICENCES
from resolver.store import schema, street_schema
from resolver.store.gazetteer import Gazetteer
from resolver.store.replacing import bulk_connection
from resolver.store.schema import insert_sql, to_sql
from resolver.store.search_tables import index_added_towns
from resolver.store.street_keys import index_streets
from resolver.store.writer import GazetteerWriter, create_tables
from resolver.streets.records import pack_edges, pack_houses, postal_district

_SAMPLED_STREETS = 25
_ADD_STREET = insert_sql(
    street_schema.streets, "zone_id name source districts west south east north houses labels edges"
)
_IS_WIDE = schema.ranked_as.in_([schema.constant(COUNTRY), schema.constant(REGION)])
_WIDE_AREAS = to_sql(select(schema.spr.c.id).where(_IS_WIDE).order_by(schema.ranked_as))

# By zone, postcode and source, some points of its streets.
_Samples = dict[tuple[int, str, str], list[Point]]


def import_addresses(paths: Sequence[Path], target: Path, lender: Path | None = None) -> Counter[str]:
    """Returns the skipped rows by reason. A target that has no places takes those that it needs from a `lender`."""
    skipped: Counter[str] = Counter()
    # Millions of tuples and no cycles: collecting would only take time.
    gc.disable()
    try:
        with bulk_connection(target.with_name("addresses")) as scratch:
            with closing(Gazetteer(lender or target)) as places:
                locator = AddressLocator(places)
                staging = AddressStaging(scratch, locator, skipped)
                sources = [source for path in paths for source in _stage(path, staging, skipped)]
                new_towns = [town for town in locator.towns.values() if not places.place(town.id)]
                lacking = _with_areas(locator, places) if lender else new_towns
            with bulk_connection(target) as database:
                _write(database, staging, locator, lacking, skipped)
                GazetteerWriter(database).add_provenance(sources, skipped)
    finally:
        gc.enable()
    return skipped


def _stage(path: Path, staging: AddressStaging, skipped: Counter[str]) -> list[Source]:
    before, kept = skipped.copy(), Counter[str]()
    for table in address_tables(path):
        kept[table.source] += staging.add(table)
    if not kept.total():
        reasons = "; ".join(f"{count:,} × {reason}" for reason, count in (skipped - before).items())
        raise GazetteerError(f"{path} has no usable address: {reasons or 'it has no rows'}.")
    report(f"read {kept.total():,} addresses from {path}")
    return [Source(f"Addresses in {path.resolve().name} ({kind})", ADDRESS_LICENCES[kind]) for kind in kept]


def _with_areas(locator: AddressLocator, places: Gazetteer) -> list[Place]:
    """The towns after their counties. All countries and regions come too, or "Paris, Texas" would be in France."""
    towns = locator.towns.values()
    ids = [area_id for (area_id,) in places.rows(_WIDE_AREAS)] + [town.county_id for town in towns]
    areas = filter(None, map(places.whole_place, dict.fromkeys(ids)))
    return [*areas, *(places.whole_place(town.id) or town for town in towns)]


def _write(
    database: sqlite3.Connection,
    staging: AddressStaging,
    locator: AddressLocator,
    lacking: list[Place],
    skipped: Counter[str],
) -> None:
    create_tables(database, street_schema.metadata)
    database.executemany(insert_sql(street_schema.zones), locator.zones.values())
    samples: _Samples = defaultdict(list)
    streets = counted(staging.streets(), "writing streets")
    database.executemany(_ADD_STREET, (_street_row(street, samples, skipped) for street in streets))

    towns = {zone.id: locator.towns[zone.town_id] for zone in locator.zones.values()}
    points: dict[int, list[Point]] = defaultdict(list)
    for (zone_id, *_), sample in samples.items():
        points[towns[zone_id].id] += sample
    placed = [_centred(place, points[place.id]) if place.source in ADDRESS_LICENCES else place for place in lacking]
    writer = GazetteerWriter(database)
    writer.add_places(placed)
    writer.add_postcodes(_postcodes(samples, towns))
    database.execute(to_sql(schema.versions.update().values(format=schema.constant(schema.FORMAT_WITH_ADDRESSES))))
    if any(place.source not in ADDRESS_LICENCES for place in placed):
        writer.finish()
    else:
        index_added_towns(database, placed)
        index_streets(database)


def _centred(new_town: Place, points: list[Point]) -> Place:
    """It was noted at its first address, and belongs among them all."""
    lat, lon = median_point(points or [new_town])
    return new_town._replace(lat=lat, lon=lon)


def _street_row(street: StagedStreet, samples: _Samples, skipped: Counter[str]) -> tuple[Any, ...]:
    houses = merged_houses(street.houses, skipped)
    points = [house[-2:] for house in houses] + [point for edge in street.edges for point in edge.points]
    codes = {house.postcode: house[-2:] for house in houses}
    codes |= {numbers[-1]: edge.points[0] for edge in street.edges for numbers in edge.ranges}
    districts = {postal_district(code): (code, point) for code, point in codes.items()}
    for district, (code, point) in districts.items():
        sample = samples[street.zone_id, code if postcode_key(code) == district else district, street.source]
        if len(sample) < _SAMPLED_STREETS:
            sample.append(Point(*point))
    lats, lons = zip(*points, strict=True)
    box = min(lons), min(lats), max(lons), max(lats)
    listed = " ".join(sorted(filter(None, districts)))
    return street.zone_id, street.name, street.source, listed, *box, *pack_houses(houses), pack_edges(street.edges)


def _postcodes(samples: _Samples, towns: dict[int, Place]) -> Iterator[Postcode]:
    """A row for each postcode, in the town that has most of it. The gazetteer keeps those that it already has."""
    rows: dict[tuple[str, str], Postcode] = {}
    for (zone_id, code, source), sample in sorted(samples.items(), key=lambda pair: -len(pair[1])):
        town, key = towns[zone_id], postcode_key(code)
        if key.strip("0") and any(mention.key == key for mention in find_postcodes(code)):
            row = Postcode(
                town.country, code, town.name, *median_point(sample), town.region_id, town.county_id, town.id
            )
            rows.setdefault((town.country, key), row._replace(source=source))
    return iter(rows.values())
