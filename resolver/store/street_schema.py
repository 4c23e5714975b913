"""The tables of addresses. Only a gazetteer that was built with addresses has them."""

from sqlalchemy import REAL, Boolean, Column, Integer, LargeBinary, MetaData, Table, Text

from resolver.store.schema import columns

metadata = MetaData()

zones = Table(
    "address_zones",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("country", Text),
    Column("town_id", Integer),
    Column("is_guessed", Boolean),
    Column("other_town_id", Integer),
)

# A street's houses lie together in one row: see `resolver.streets.records`.
streets = Table(
    "streets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("zone_id", Integer),
    *columns(Text, "name source districts"),
    *columns(REAL, "west south east north"),
    Column("houses", LargeBinary),
    Column("labels", Text),
    Column("edges", LargeBinary),
)

# The keys of a zone's town, in lower case, and of its postal districts, in upper case.
zone_keys = Table(
    "zone_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("zone_id", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# Each street under its core and its whole key.
street_keys = Table(
    "street_keys",
    metadata,
    Column("zone_id", Integer, primary_key=True),
    Column("key", Text, primary_key=True, index=True),
    Column("street_id", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

SEARCH_TABLES = zone_keys, street_keys
