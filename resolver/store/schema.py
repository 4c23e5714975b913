"""The tables: Who's On First's, with only the indexes that we query, and our own."""

import sys
from typing import Any

import orjson
from sqlalchemy import (
    REAL,
    Boolean,
    ClauseElement,
    Column,
    ColumnElement,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    Table,
    Text,
    bindparam,
    case,
    func,
    literal_column,
    select,
)
from sqlalchemy.dialects import sqlite

from model_store.text.folding import FOLDING_VERSION
from resolver.keys import KEYS_VERSION
from resolver.records import RANKED_AS

# The layout of the data tables. Later releases must go on reading every earlier one.
FORMAT_VERSION = 1
# The same with the tables of `street_schema`. A file with no addresses keeps the first, which older releases read.
FORMAT_WITH_ADDRESSES = 2
# The layout of the search tables, which `reindex` derives afresh from the data tables.
SEARCH_VERSION = 1
VERSIONS = FORMAT_VERSION, SEARCH_VERSION, FOLDING_VERSION, KEYS_VERSION

# How a search key names its place, best first.
USUAL_NAME, TRANSLATED_NAME, OTHER_NAME, CODE = range(4)
# The `other_source` of the concordances that people write in addresses ("OR", "DEU").
CODE_SOURCE = "waypost:code"
PREFERRED, VARIANT = "preferred", "variant"

metadata = MetaData()


def columns(kind: type, names: str, primary_key: bool = False) -> list[Column]:
    return [Column(name, kind, primary_key=primary_key) for name in names.split()]


def _wof_table(name: str, *own: Column, keyed: bool = False, indexed: bool = False) -> Table:
    first = Column("id", Integer, primary_key=keyed, index=indexed)
    return Table(name, metadata, first, *own, Column("lastmodified", Integer))


spr = _wof_table(
    "spr",
    Column("parent_id", Integer),
    *columns(Text, "name placetype country repo"),
    *columns(REAL, "latitude longitude min_latitude min_longitude max_latitude max_longitude"),
    *columns(Integer, "is_current is_deprecated is_ceased is_superseded is_superseding"),
    *columns(Text, "superseded_by supersedes"),
    keyed=True,
)
names = _wof_table(
    "names",
    *columns(Text, "placetype country language extlang script region variant extension privateuse name"),
    indexed=True,
)
ancestors = _wof_table("ancestors", Column("ancestor_id", Integer), Column("ancestor_placetype", Text))
concordances = _wof_table("concordances", *columns(Text, "other_id other_source"))
geojson = _wof_table("geojson", *columns(Text, "body source alt_label"), Column("is_alt", Boolean))

versions = Table("waypost_versions", metadata, *columns(Integer, "format search folding keys"))
sources = Table("sources", metadata, Column("name", Text, primary_key=True), Column("licence", Text))
skipped = Table("skipped", metadata, Column("reason", Text, primary_key=True), Column("count", Integer))

# Every country with a place or a postcode, and its own place where it has one.
countries = Table("countries", metadata, Column("code", Text, primary_key=True), Column("id", Integer))

# What ranking needs and spr lacks.
place_facts = Table(
    "place_facts",
    metadata,
    Column("id", Integer, primary_key=True),
    *columns(Integer, "population region_id county_id radius_km town_id"),
)
macroregions = Table("macroregions", metadata, Column("region_id", Integer, primary_key=True), Column("id", Integer))

# The polygons of places and postcodes as WKB, cut into pieces that are quick to test. `area` is the whole
# polygon's, in square degrees. A secondary polygon is a stand-in, as a municipality's is for its town's.
outlines = Table(
    "outlines",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("place_id", Integer),
    Column("postcode", Text),
    Column("is_secondary", Boolean),
    *columns(REAL, "area west south east north"),
    Column("piece", LargeBinary),
)

# A code that no source can place has no latitude and longitude.
postcodes = Table(
    "postcodes",
    metadata,
    *columns(Text, "key country", primary_key=True),
    Column("code", Text),
    *columns(REAL, "latitude longitude"),
    *columns(Integer, "radius_km region_id county_id town_id town_count"),
    Column("source", Text),
    Column("source_id", Integer),
    sqlite_with_rowid=False,
)

# The towns of the postcodes that serve several.
postcode_towns = Table(
    "postcode_towns",
    metadata,
    *columns(Text, "key country", primary_key=True),
    Column("town_id", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# The millions of full British, Canadian and Dutch postcodes, in arrays: see `resolver.sectors`.
postcode_sectors = Table(
    "postcode_sectors",
    metadata,
    *columns(Text, "prefix country", primary_key=True),
    *columns(Integer, "region_id county_id"),
    Column("codes", LargeBinary),
)

# A key's places lie together, the most populous first.
name_keys = Table(
    "name_keys",
    metadata,
    Column("key", Text, primary_key=True),
    *columns(Integer, "minus_population id", primary_key=True),
    Column("country", Text),
    Column("naming", Integer),
    sqlite_with_rowid=False,
)

# The distinct keys, grouped for finding misspelt ones: see `near_names`.
key_groups = Table(
    "key_groups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("letters", LargeBinary),
    Column("keys", Text),
)

# The boxes of towns and outlines, in blocks of neighbours: see `box_index`.
box_blocks = Table(
    "box_blocks",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text),
    *columns(REAL, "west south east north"),
    Column("members", LargeBinary),
)

SEARCH_TABLES = name_keys, key_groups, box_blocks


def constant(value: str | int) -> ColumnElement[Any]:
    """One of our own constants, written into the statement."""
    return literal_column(repr(value))


ranked_as = case(
    {constant(placetype): constant(rank) for placetype, rank in RANKED_AS.items() if placetype != rank},
    value=spr.c.placetype,
    else_=spr.c.placetype,
)
# The fields of a Place, up to its names.
PLACES = select(
    spr.c.id,
    ranked_as,
    *spr.c["name", "country", "latitude", "longitude"],
    *place_facts.c["population", "region_id", "county_id", "radius_km"],
    spr.c.repo,
    place_facts.c.town_id,
).join_from(spr, place_facts, spr.c.id == place_facts.c.id)
CODES = select(concordances.c.id, concordances.c.other_id).where(concordances.c.other_source == constant(CODE_SOURCE))


def to_sql(statement: ClauseElement, paramstyle: str = "named") -> str:
    """A statement as text, which sqlite3 runs many times faster than an engine would."""
    return str(statement.compile(dialect=sqlite.dialect(paramstyle=paramstyle)))


def limited(statement: Select[Any], count: int) -> str:
    return f"{to_sql(statement)} LIMIT {count}"


def starts_with(key: ColumnElement[str], parameter: str) -> ColumnElement[bool]:
    """As a range, which an index serves."""
    return key.between(bindparam(parameter), bindparam(parameter).op("||")(func.char(constant(sys.maxunicode))))


def listed(parameter: str) -> Select[Any]:
    """The values of a parameter that holds a list, as `to_json` writes it. One statement then fits every length."""
    return select(func.json_each(bindparam(parameter)).table_valued("value"))


def to_json(values: list[Any]) -> str:
    return orjson.dumps(values).decode()


def insert_sql(table: Table, named: str | None = None) -> str:
    """An insert of tuples: all columns or those named, in the table's order. A key's first row stays."""
    wanted = named.split() if named else table.columns.keys()
    return to_sql(table.insert().prefix_with("OR IGNORE").values(dict.fromkeys(wanted, 0)), "qmark")
