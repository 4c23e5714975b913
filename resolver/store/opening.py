"""Opens a gazetteer read-only, after quick checks that say what is wrong with it."""

import shlex
import sqlite3
from pathlib import Path

from sqlalchemy import column, select, table

from resolver.errors import GazetteerError
from resolver.store import schema, street_schema

SQLITE_HEADER = b"SQLite format 3\0"

_TABLES = schema.to_sql(select(table("sqlite_master", column("name"))))
_VERSIONS = f"SELECT * FROM {schema.versions.name}"
_PAGE_CACHE = "PRAGMA cache_size = -16384"
_REBUILD = "Build it again with `waypost gazetteer build`; if it is in Waypost's cache folder, just delete it."


def connect_read_only(path: Path) -> sqlite3.Connection:
    """A connection that any thread may use. Our files are replaced and never changed, so it takes no locks."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)


def open_gazetteer(path: Path, for_search: bool = True) -> sqlite3.Connection:
    """A checked connection. Only `for_search` must the search tables be this release's."""
    size = _checked_size(path)
    try:
        database = connect_read_only(path)
        try:
            _check_contents(database, path, size, for_search)
            database.execute(_PAGE_CACHE)
        except BaseException:
            database.close()
            raise
    except sqlite3.Error as error:
        raise damaged(path) from error
    return database


def has_addresses(database: sqlite3.Connection) -> bool:
    return (street_schema.streets.name,) in database.execute(_TABLES).fetchall()


def damaged(path: Path) -> GazetteerError:
    # SQLite's own message is left out: it can quote a row that a query asked for.
    return GazetteerError(f"The gazetteer {path} is truncated or damaged. {_REBUILD}")


def _checked_size(path: Path) -> int:
    try:
        with path.open("rb") as file:
            header = file.read(len(SQLITE_HEADER))
        size = path.stat().st_size
    except FileNotFoundError as error:
        raise GazetteerError(f"The gazetteer {path} does not exist.") from error
    except OSError as error:
        raise GazetteerError(f"Cannot read the gazetteer {path}: {error.strerror}.") from error
    if path.name.endswith(".db.bz2"):
        raise _needs_building(path)
    if header != SQLITE_HEADER:
        raise GazetteerError(f"The gazetteer {path} is {'not an SQLite file' if size else 'empty'}. {_REBUILD}")
    return size


def _check_contents(database: sqlite3.Connection, path: Path, size: int, for_search: bool) -> None:
    [(pages,)], [(page_size,)] = database.execute("PRAGMA page_count"), database.execute("PRAGMA page_size")
    if size < pages * page_size:
        raise damaged(path)
    tables = {name for (name,) in database.execute(_TABLES)}
    if schema.versions.name not in tables:
        if schema.spr.name in tables:
            raise _needs_building(path)
        raise GazetteerError(f"{path} is not a Waypost gazetteer. Use a file made by `waypost gazetteer build`.")
    found = database.execute(_VERSIONS).fetchone()
    if not found:
        raise damaged(path)
    if found[0] > schema.FORMAT_WITH_ADDRESSES:
        raise GazetteerError(
            f"The gazetteer {path} has format version {found[0]}, but this Waypost reads up to "
            f"{schema.FORMAT_WITH_ADDRESSES}. Upgrade Waypost, or build the file again with this release."
        )
    if for_search and found[1:] != schema.VERSIONS[1:]:
        raise GazetteerError(
            f"Another release of Waypost made the search tables of {path}. "
            f"Renew them with: waypost gazetteer reindex {shlex.quote(str(path))}"
        )
    needed = set(schema.metadata.tables.values())
    if found[0] == schema.FORMAT_WITH_ADDRESSES:
        needed.update(street_schema.metadata.tables.values())
    if not for_search:
        needed.difference_update(schema.SEARCH_TABLES, street_schema.SEARCH_TABLES)
    if not tables.issuperset(kept.name for kept in needed):
        raise damaged(path)


def _needs_building(path: Path) -> GazetteerError:
    return GazetteerError(
        f"{path} is a Who's On First file, which lacks Waypost's search tables. Build a gazetteer from it with: "
        f"waypost gazetteer build --wof {shlex.quote(str(path))} --out gazetteer.sqlite"
    )
