"""Writes places and postcodes into a new gazetteer file."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from sqlalchemy import MetaData, select
from sqlalchemy.schema import CreateIndex, CreateTable

from model_store.text.postcodes import postcode_key
from resolver.errors import GazetteerError
from resolver.records import COUNTRY, COUNTY, REGION, WHOSONFIRST, Place, Postcode, Source
from resolver.sectors import Sector
from resolver.store import schema
from resolver.store.postcode_tables import write_postcodes
from resolver.store.replacing import bulk_connection
from resolver.store.schema import constant, insert_sql, place_facts, spr, to_sql
from resolver.store.search_tables import write_search_tables

_BATCH_ROWS = 2_000
_CURRENT, _NO_PARENT = 1, -1
_ADD_PLACE = insert_sql(spr, "id parent_id name placetype country repo latitude longitude is_current")
_ADD_FACTS = insert_sql(place_facts)
_ADD_NAME = insert_sql(schema.names, "id placetype country language privateuse name")
_ADD_CODE = insert_sql(schema.concordances, "id other_id other_source")
_ADD_COUNTRY = insert_sql(schema.countries)
_ADD_MACROREGION = insert_sql(schema.macroregions)
_ADD_UNPLACED = insert_sql(schema.postcodes, "key country code source source_id")


@contextmanager
def new_gazetteer(path: Path) -> Iterator["GazetteerWriter"]:
    """A writer of a new file, which is whole once the block ends."""
    with bulk_connection(path) as database:
        create_tables(database, schema.metadata)
        writer = GazetteerWriter(database)
        yield writer
        writer.finish()


def create_tables(database: sqlite3.Connection, metadata: MetaData) -> None:
    for table in metadata.sorted_tables:
        database.execute(to_sql(CreateTable(table)))
        for index in table.indexes:
            database.execute(to_sql(CreateIndex(index)))


class GazetteerWriter:
    """A country comes before its places, and a town before its postcodes."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._country_ids: dict[str, int] = {}

    def expect_countries(self, places: Iterable[Place]) -> None:
        """Lets the countries among these be added after their places."""
        self._country_ids |= {place.country: place.id for place in places if place.placetype == COUNTRY}

    def add_places(self, places: Iterable[Place]) -> None:
        remaining = iter(places)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            self._add_batch(batch)

    def add_postcodes(self, rows: Iterable[Postcode]) -> None:
        """The rows come sorted by country and code."""
        write_postcodes(self.database, rows)

    def add_unplaced_postcode(self, country: str, code: str, source_id: int) -> None:
        self.database.execute(_ADD_UNPLACED, (postcode_key(code), country, code, WHOSONFIRST, source_id))

    def add_sectors(self, sectors: Iterable[Sector]) -> None:
        self.database.executemany(insert_sql(schema.postcode_sectors), sectors)

    def add_provenance(self, sources: Iterable[Source], skipped: Mapping[str, int]) -> None:
        self.database.executemany(insert_sql(schema.sources), sources)
        self.database.executemany(insert_sql(schema.skipped), sorted(skipped.items()))

    def finish(self) -> None:
        self.database.executemany(_ADD_COUNTRY, self._country_ids.items())
        for table in (spr, schema.postcodes, schema.postcode_sectors):
            add_countries = schema.countries.insert().prefix_with("OR IGNORE")
            self.database.execute(to_sql(add_countries.from_select(["code"], select(table.c.country).distinct())))
        self._add_ancestors()
        write_search_tables(self.database)

    def _add_batch(self, places: list[Place]) -> None:
        records, facts, names, codes = [], [], [], []
        for place in places:
            place_id, placetype, name, country, lat, lon, population, region_id, county_id, radius, source = place[:11]
            if placetype == COUNTRY:
                self._country_ids[country] = place_id
            elif placetype == REGION and region_id:
                self.database.execute(_ADD_MACROREGION, (place_id, region_id))
            country_id = None if placetype == COUNTRY else self._country_ids.get(country)
            parent_id = county_id or region_id or country_id or _NO_PARENT
            records.append((place_id, parent_id, name, placetype, country, source, lat, lon, _CURRENT))
            facts.append((place_id, population, region_id, county_id, radius, place.town_id))
            for text, language, preferred in place.names:
                use = schema.PREFERRED if preferred else schema.VARIANT
                names.append((place_id, placetype, country, language, use, text))
            for code in place.codes:
                codes.append((place_id, code, schema.CODE_SOURCE))
        if self.database.executemany(_ADD_PLACE, records).rowcount < len(records):
            raise GazetteerError(
                "Two sources give one id to different places. Who's On First's and GeoNames' own ids never meet: "
                "renumber records of your own, or build with --no-embedded."
            )
        for statement, rows in (_ADD_FACTS, facts), (_ADD_NAME, names), (_ADD_CODE, codes):
            self.database.executemany(statement, rows)

    def _add_ancestors(self) -> None:
        """Who's On First's records bring their own."""
        places = schema.PLACES.where(spr.c.repo != constant(WHOSONFIRST))
        countries = schema.countries.c
        in_countries = places.join(schema.countries, (countries.code == spr.c.country) & (countries.id != spr.c.id))
        for statement, ancestor_id, placetype in (
            (places, spr.c.id, spr.c.placetype),
            (places, place_facts.c.county_id, constant(COUNTY)),
            (places, place_facts.c.region_id, constant(REGION)),
            (in_countries, countries.id, constant(COUNTRY)),
        ):
            rows = statement.with_only_columns(spr.c.id, ancestor_id, placetype).where(ancestor_id.is_not(None))
            columns = ["id", "ancestor_id", "ancestor_placetype"]
            self.database.execute(to_sql(schema.ancestors.insert().from_select(columns, rows)))
