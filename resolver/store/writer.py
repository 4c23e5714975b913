"""Writes places and postcodes into a new gazetteer file."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.schema import CreateIndex, CreateTable

from model_store.text.folding import FOLDING_VERSION
from resolver.errors import GazetteerError
from resolver.records import COUNTRY, COUNTY, REGION, Place, Postcode
from resolver.store import schema
from resolver.store.postcode_tables import write_postcodes
from resolver.store.schema import insert_sql, place_facts, spr, to_sql
from resolver.store.search_tables import index_names

PARTIAL_SUFFIX = ".partial"

_BATCH_ROWS = 5_000
_CURRENT, _NO_PARENT = 1, -1
# A half-written file is thrown away, so it needs no journal.
_BULK_SETTINGS = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -131072"
_ADD_PLACE = insert_sql(spr, "id parent_id name placetype country repo latitude longitude is_current")
_ADD_FACTS = insert_sql(place_facts)
_ADD_ANCESTOR = insert_sql(schema.ancestors, "id ancestor_id ancestor_placetype")
_ADD_NAME = insert_sql(schema.names, "id placetype country language privateuse name")
_ADD_CODE = insert_sql(schema.concordances, "id other_id other_source")


class WriteError(GazetteerError):
    """The gazetteer's folder is missing, read-only or full."""


def write_gazetteer(
    out: Path, places: Iterable[Place], postcodes: Iterable[Postcode], report: Callable[[str], None]
) -> None:
    """Replaces `out` in one step, once the new file is whole. `report` hears of each stage as it starts.

    A country comes before its places, and postcodes are sorted by country and code.
    """
    partial = out.with_name(f"{out.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(b"")
        with closing(sqlite3.connect(partial)) as database:
            _fill(database, places, postcodes, report)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(out)
    except (OSError, sqlite3.OperationalError) as error:
        raise WriteError(f"Cannot write {out}: {getattr(error, 'strerror', error)}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _fill(
    database: sqlite3.Connection, places: Iterable[Place], postcodes: Iterable[Postcode], report: Callable[[str], None]
) -> None:
    database.executescript(_BULK_SETTINGS)
    for table in schema.metadata.sorted_tables:
        database.execute(to_sql(CreateTable(table)))
        for index in table.indexes:
            database.execute(to_sql(CreateIndex(index)))
    report("1/3 places")
    remaining = iter(places)
    country_ids: dict[str, int] = {}
    while batch := list(islice(remaining, _BATCH_ROWS)):
        _write_places(database, batch, country_ids)
    report("2/3 names")
    index_names(database)
    report("3/3 postcodes")
    write_postcodes(database, postcodes)
    database.executemany(insert_sql(schema.countries), country_ids.items())
    for table in (spr, schema.postcodes):
        add_countries = schema.countries.insert().prefix_with("OR IGNORE")
        database.execute(to_sql(add_countries.from_select(["code"], select(table.c.country).distinct())))
    database.execute(insert_sql(schema.versions), (schema.FORMAT_VERSION, FOLDING_VERSION))
    database.commit()


def _write_places(database: sqlite3.Connection, places: list[Place], country_ids: dict[str, int]) -> None:
    records, facts, names, codes, ancestors = [], [], [], [], []
    for place in places:
        place_id, placetype, name, country, lat, lon, population, region_id, county_id, radius, source, *_ = place
        if placetype == COUNTRY:
            country_ids[country] = place_id
        country_id = None if placetype == COUNTRY else country_ids.get(country)
        parent_id = county_id or region_id or country_id or _NO_PARENT
        records.append((place_id, parent_id, name, placetype, country, source, lat, lon, _CURRENT))
        facts.append((place_id, population, region_id, county_id, radius))
        lineage = (place_id, placetype), (county_id, COUNTY), (region_id, REGION), (country_id, COUNTRY)
        ancestors += [(place_id, *ancestor) for ancestor in lineage if ancestor[0]]
        for text, language, preferred in place.names:
            use = schema.PREFERRED if preferred else schema.VARIANT
            names.append((place_id, placetype, country, language, use, text))
        for code in place.codes:
            codes.append((place_id, code, schema.CODE_SOURCE))
    database.executemany(_ADD_PLACE, records)
    database.executemany(_ADD_FACTS, facts)
    database.executemany(_ADD_ANCESTOR, ancestors)
    database.executemany(_ADD_NAME, names)
    database.executemany(_ADD_CODE, codes)
