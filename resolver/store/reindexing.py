"""Brings a gazetteer's search tables up to this release, without its sources."""

import shutil
import sqlite3
from pathlib import Path

from sqlalchemy import func, select

from model_store.text.postcodes import postcode_key
from resolver.store.opening import damaged, open_gazetteer
from resolver.store.replacing import bulk_connection, replacing
from resolver.store.schema import postcode_towns, postcodes, to_sql
from resolver.store.search_tables import write_search_tables

_NEW_KEY = func.postcode_key(postcodes.c.code)
_SAME_CODE = (postcodes.c.key == postcode_towns.c.key) & (postcodes.c.country == postcode_towns.c.country)
_REKEY = (
    postcode_towns.update().values(key=select(_NEW_KEY).where(_SAME_CODE).scalar_subquery()),
    postcodes.update().values(key=_NEW_KEY).where(postcodes.c.key != _NEW_KEY),
)


def reindex(path: Path) -> None:
    """Replaces the file atomically."""
    open_gazetteer(path, for_search=False).close()
    with replacing(path) as successor:
        shutil.copy(path, successor)
        with bulk_connection(successor) as database:
            database.create_function("postcode_key", 1, postcode_key, deterministic=True)
            try:
                for statement in _REKEY:
                    database.execute(to_sql(statement.prefix_with("OR IGNORE")))
                write_search_tables(database)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT:
                    raise damaged(path) from error
                raise
