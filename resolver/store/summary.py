"""Says what a gazetteer file holds."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import ClauseElement, func, select

from resolver.sectors import CODE_LAYOUT
from resolver.store import schema
from resolver.store.opening import damaged, has_addresses, open_gazetteer
from resolver.store.schema import constant, outlines, postcodes, spr, to_sql
from resolver.store.street_schema import streets
from resolver.streets.records import HOUSE_LAYOUT

_PLACES = select(spr.c.placetype, spr.c.repo, func.count()).group_by(spr.c.placetype, spr.c.repo)
_HOUSES = func.total(func.length(streets.c.houses)) / constant(HOUSE_LAYOUT.itemsize)
_STREETS = select(streets.c.source, func.count(), _HOUSES).group_by(streets.c.source)
_SECTOR_BYTES = func.total(func.length(schema.postcode_sectors.c.codes))
_COUNTS: dict[str, ClauseElement] = {
    "countries with data": select(func.count()).select_from(schema.countries),
    "other names": select(func.count()).select_from(schema.names),
    "postcodes": select(func.count(postcodes.c.latitude)),
    "full postcodes": select(_SECTOR_BYTES / constant(CODE_LAYOUT.itemsize)),
    "postcodes without a point": select(func.count()).where(postcodes.c.latitude.is_(None)),
    "places with polygons": select(func.count(outlines.c.place_id.distinct())),
}


def summarise(path: Path) -> str:
    """Versions, sources with their licences, and counts, as text for a person."""
    with closing(open_gazetteer(path, for_search=False)) as database:
        try:
            return "\n".join([f"{path} ({path.stat().st_size / 2**20:,.0f} MiB)", *_lines(database)])
        except sqlite3.Error as error:
            raise damaged(path) from error


def _lines(database: sqlite3.Connection) -> list[str]:
    def rows(statement: ClauseElement) -> list[Any]:
        return database.execute(to_sql(statement)).fetchall()

    [versions] = rows(select(schema.versions))
    lines = ["Format version {} (search tables {}, folding {}, keys {})".format(*versions), "Sources:"]
    lines += [f"  {name}: {licence}" for name, licence in rows(select(schema.sources))]
    counts = [(f"{placetype} ({source})", count) for placetype, source, count in rows(_PLACES)]
    counts += [(name, int(rows(statement)[0][0])) for name, statement in _COUNTS.items()]
    if has_addresses(database):
        counts += [
            (f"{name} ({source})", int(count))
            for source, *sizes in rows(_STREETS)
            for name, count in zip(("streets", "addresses"), sizes, strict=True)
            if count
        ]
    for heading, listed in ("Counts:", counts), ("Skipped when built:", rows(select(schema.skipped))):
        if listed:
            lines += [heading, *(f"{count:>12,}  {name}" for name, count in listed)]
    return lines
