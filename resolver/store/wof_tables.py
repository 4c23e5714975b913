"""Stores what Who's On First's records hold beyond a Place: hierarchy, concordances and polygons."""

import sqlite3

import shapely
from sqlalchemy import bindparam

from resolver.importing.wof_records import WofDetails
from resolver.outlines import Outline
from resolver.store.schema import ancestors, concordances, insert_sql, outlines, spr, to_sql

_BOUNDS = ("min_longitude", "min_latitude", "max_longitude", "max_latitude")
_DETAILED = ("placetype", "parent_id", "lastmodified", "supersedes", *_BOUNDS)
_SET_DETAILS = to_sql(spr.update().values(dict.fromkeys(_DETAILED, 0)).where(spr.c.id == bindparam("place")))
_ADD_ANCESTOR = insert_sql(ancestors, "id ancestor_id ancestor_placetype")
_ADD_CONCORDANCE = insert_sql(concordances, "id other_id other_source")
_ADD_PIECE = insert_sql(outlines, "place_id postcode is_secondary area west south east north piece")


def write_details(database: sqlite3.Connection, place_id: int, details: WofDetails) -> None:
    """For a place that is already stored."""
    bounds = details.outline.bounds if details.outline else [None] * len(_BOUNDS)
    values = details.placetype, details.parent_id, details.lastmodified, ",".join(map(str, details.supersedes)), *bounds
    database.execute(_SET_DETAILS, dict(zip(_DETAILED, values, strict=True), place=place_id))
    database.executemany(_ADD_ANCESTOR, [(place_id, *ancestor) for ancestor in details.ancestors])
    database.executemany(_ADD_CONCORDANCE, [(place_id, other, name) for name, other in details.concordances.items()])


def write_outline(
    database: sqlite3.Connection, outline: Outline, place_id: int | None, postcode: str | None, is_secondary: bool
) -> None:
    for piece in outline.pieces:
        bounds = shapely.from_wkb(piece).bounds
        database.execute(_ADD_PIECE, (place_id, postcode, is_secondary, outline.area, *bounds, piece))
