"""Reads tables whose columns have names: CSV as people save it, and JSON lines."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson

from resolver.errors import GazetteerError

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20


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
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise GazetteerError(f"Cannot read {path}: {error}.") from error


def read_csv(path: Path, required: set[str]) -> Iterator[dict[str, str] | None]:
    """Rows by lower-case column name, below the first line that has the required names. None for a ragged row."""
    with open_text(path) as file:
        header, separator = _find_header(file, required, path)
        for cells in csv.reader(file, delimiter=separator):
            cells = [" ".join(cell.split()) for cell in cells]
            if any(cells):
                yield None if any(cells[len(header) :]) else dict(zip(header, cells, strict=False))


def read_json_lines(path: Path) -> Iterator[dict[str, Any] | None]:
    """Each line's object, or None for a line that holds none."""
    with open_text(path) as file:
        for line in filter(str.strip, file):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                value = None
            yield value if isinstance(value, dict) else None


def _find_header(file: IO[str], required: set[str], path: Path) -> tuple[list[str], str]:
    for line in islice(file, _MOST_TITLE_LINES):
        for separator in _SEPARATORS:
            names = [name.strip().lower() for name in next(csv.reader([line], delimiter=separator))]
            if required <= set(names):
                return names, separator
    raise GazetteerError(f"{path} has no header with the columns {', '.join(sorted(required))}.")
