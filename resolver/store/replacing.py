"""Replaces a gazetteer file in one step, once its successor is whole."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from resolver.errors import GazetteerError

PARTIAL_SUFFIX = ".partial"

# A half-written file is thrown away, so it needs no journal.
_BULK_SETTINGS = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA cache_size = -131072;
    PRAGMA threads = 2
"""


class WriteError(GazetteerError):
    """The gazetteer's folder is missing, read-only or full."""


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """The path at which to write the successor of `out`. Its folder is for scratch files, and goes afterwards."""
    try:
        with TemporaryDirectory(PARTIAL_SUFFIX, f"{out.name}.", out.parent) as scratch:
            successor = Path(scratch, "gazetteer")
            yield successor
            with successor.open("r+b") as file:
                os.fsync(file.fileno())
            successor.replace(out)
    except (OSError, sqlite3.OperationalError) as error:
        raise WriteError(f"Cannot write {out}: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def bulk_connection(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_BULK_SETTINGS)
        yield database
        database.commit()
