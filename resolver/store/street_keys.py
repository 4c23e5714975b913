"""Derives the search tables of addresses from a gazetteer's own zones and streets."""

import sqlite3
from collections.abc import Iterator

from sqlalchemy import func, select
from sqlalchemy.schema import CreateIndex, CreateTable, DropTable

from resolver.keys import name_key
from resolver.progress import counted
from resolver.store.box_index import STREETS, ZONES, add_boxes
from resolver.store.schema import insert_sql, spr, to_sql
from resolver.store.street_schema import SEARCH_TABLES, street_keys, streets, zone_keys, zones
from resolver.street_names import read_street

_IN_ZONES = streets.join(zones, zones.c.id == streets.c.zone_id)
_STREETS = select(*streets.c["id", "zone_id", "name", "districts"], zones.c.country).select_from(_IN_ZONES)
_TOWNS = select(zones.c.id, spr.c.name).join_from(zones, spr, spr.c.id.in_([zones.c.town_id, zones.c.other_town_id]))
_STREET_BOXES = select(*streets.c["id", "west", "south", "east", "north"])
_EXTENT = func.min(streets.c.west), func.min(streets.c.south), func.max(streets.c.east), func.max(streets.c.north)
_ZONE_BOXES = select(zones.c.id, *_EXTENT).select_from(_IN_ZONES).group_by(zones.c.id)


def index_streets(database: sqlite3.Connection) -> None:
    for table in SEARCH_TABLES:
        database.execute(to_sql(DropTable(table, if_exists=True)))
        database.execute(to_sql(CreateTable(table)))
    keys = {(name_key(name), zone_id) for zone_id, name in database.execute(to_sql(_TOWNS))}

    def street_rows() -> Iterator[tuple[int, str, int]]:
        for street_id, zone_id, name, districts, country in counted(
            database.execute(to_sql(_STREETS)), "indexing streets"
        ):
            keys.update([(district, zone_id) for district in districts.split()])
            reading = read_street(name, country)
            yield zone_id, reading.core, street_id
            yield zone_id, reading.key, street_id

    database.executemany(insert_sql(street_keys), street_rows())
    database.executemany(insert_sql(zone_keys), sorted(keys))
    for index in street_keys.indexes:
        database.execute(to_sql(CreateIndex(index)))
    add_boxes(database, STREETS, _STREET_BOXES)
    add_boxes(database, ZONES, _ZONE_BOXES)
