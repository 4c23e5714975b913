"""Reads text files and JSON lines, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from resolver.errors import GazetteerError


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8 text, gzipped or not. A fault in opening or reading it is a GazetteerError."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(
            path, "rt", encoding="utf-8-sig", newline=""
        ) as file:
            yield file
    except UnicodeDecodeError as error:
        raise GazetteerError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise GazetteerError(f"Cannot read {path}: {error}.") from error


def read_json_lines(path: Path) -> Iterator[dict[str, Any] | None]:
    """Each line's object, or None for a line that holds none."""
    with open_text(path) as file:
        for line in filter(str.strip, file):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                value = None
            yield value if isinstance(value, dict) else None
