"""Finds and reads tab-separated source files, plain or compressed."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from resolver.errors import GazetteerError

Row = TypeVar("Row")

_SUFFIX = r"(\.csv)?\.(txt|txt\.xz|zip)"
_NO_TABLE = re.compile(r"readme\.txt$|^__MACOSX/|/$", re.IGNORECASE)
UNREADABLE = (OSError, EOFError, UnicodeDecodeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def find_files(folder: Path, stem_pattern: str) -> list[Path]:
    """The folder's .txt, .txt.xz and .zip files whose stem matches, one for each stem."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise GazetteerError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    wanted = [path for path in paths if re.fullmatch(f"(?:{stem_pattern}){_SUFFIX}", path.name)]
    return list({path.name.partition(".")[0]: path for path in wanted}.values())


def read_rows(path: Path, convert: Callable[[list[str]], Row]) -> Iterator[Row]:
    """Each line's fields through `convert`. A damaged, empty or wrong kind of file is a GazetteerError."""
    width = 0
    try:
        with io.TextIOWrapper(_open(path), encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.startswith("#") or not line.strip():
                    continue
                fields = [field.strip() for field in line.split("\t")]
                if len(fields) < width and not line.endswith("\n"):
                    raise GazetteerError(f"{path} is truncated in line {number}.")
                try:
                    row = convert(fields)
                except (IndexError, ValueError) as error:
                    raise GazetteerError(f"{path}, line {number}, is not in GeoNames' tab-separated layout.") from error
                width = len(fields)
                yield row
    except UnicodeDecodeError as error:
        raise GazetteerError(f"{path} is not UTF-8 text, as GeoNames publishes it.") from error
    except UNREADABLE as error:
        raise GazetteerError(f"Cannot read {path}: {error}.") from error
    if not width:
        raise GazetteerError(f"{path} has no rows.")


def _open(path: Path) -> IO[bytes]:
    if path.suffix == ".xz":
        return lzma.open(path)
    if path.suffix != ".zip":
        return path.open("rb")
    with zipfile.ZipFile(path) as archive:
        tables = [name for name in archive.namelist() if not _NO_TABLE.search(name)]
        if len(tables) != 1:
            raise GazetteerError(f"{path} should hold one table, but holds {len(tables)}.")
        return archive.open(tables[0])
