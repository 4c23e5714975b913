"""Opens a gazetteer read-only, after quick checks that say what is wrong with it."""

import sqlite3
from pathlib import Path

from sqlalchemy import column, select, table

from model_store.text.folding import FOLDING_VERSION
from resolver.errors import GazetteerError
from resolver.store import schema

_SQLITE_HEADER = b"SQLite format 3\0"
_TABLES = schema.to_sql(select(table("sqlite_master", column("name"))))
_PAGE_CACHE = "PRAGMA cache_size = -16384"
_REBUILD = "Build it again with `waypost gazetteer build`; if it is in Waypost's cache folder, just delete it."


def open_gazetteer(path: Path) -> sqlite3.Connection:
    """A connection that any thread may use."""
    size = _checked_size(path)
    try:
        # Builds replace the file and never change it, so SQLite can skip its locks.
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        try:
            _check_contents(database, path, size)
            database.execute(_PAGE_CACHE)
        except BaseException:
            database.close()
            raise
    except sqlite3.Error as error:
        raise damaged(path) from error
    return database


def damaged(path: Path) -> GazetteerError:
    # SQLite's own message is left out: it can quote a row that a query asked for.
    return GazetteerError(f"The gazetteer {path} is truncated or damaged. {_REBUILD}")


def _checked_size(path: Path) -> int:
    try:
        with path.open("rb") as file:
            header = file.read(len(_SQLITE_HEADER))
        size = path.stat().st_size
    except FileNotFoundError as error:
        raise GazetteerError(f"The gazetteer {path} does not exist.") from error
    except OSError as error:
        raise GazetteerError(f"Cannot read the gazetteer {path}: {error.strerror}.") from error
    if header != _SQLITE_HEADER:
        raise GazetteerError(f"The gazetteer {path} is {'not an SQLite file' if size else 'empty'}. {_REBUILD}")
    return size


def _check_contents(database: sqlite3.Connection, path: Path, size: int) -> None:
    [(pages,)], [(page_size,)] = database.execute("PRAGMA page_count"), database.execute("PRAGMA page_size")
    if size < pages * page_size:
        raise damaged(path)
    tables = {name for (name,) in database.execute(_TABLES)}
    if schema.versions.name not in tables:
        is_wof = schema.spr.name in tables
        kind = "a Who's On First file without Waypost's search tables" if is_wof else "not a Waypost gazetteer"
        raise GazetteerError(f"{path} is {kind}. Use a file made by `waypost gazetteer build`.")
    found = database.execute(schema.to_sql(select(schema.versions))).fetchone()
    if found and found != (schema.FORMAT_VERSION, FOLDING_VERSION):
        raise GazetteerError(
            f"The gazetteer {path} has format version {found[0]} and folding version {found[1]}, "
            f"but this Waypost needs {schema.FORMAT_VERSION} and {FOLDING_VERSION}. {_REBUILD}"
        )
    if not found or not tables.issuperset(schema.metadata.tables):
        raise damaged(path)
