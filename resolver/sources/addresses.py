"""Finds the address tables in a file, zip or folder, and knows each by its columns."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from resolver.errors import GazetteerError
from resolver.progress import report
from resolver.sources.address_layouts import (
    LAYOUTS,
    NAD,
    OPENADDRESSES,
    OPENADDRESSES_LAYOUT,
    OVERTURE,
    TIGER,
    AddressRecord,
    column_name,
)
from resolver.sources.files import UNREADABLE

Entry = Path | zipfile.Path

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".geojson", ".geojsonl", ".ndjson", ".jsonl", ".parquet", ".shp", ".zip"}
_NOT_TABLES = ".", "__macosx", "readme", "licen"
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20
_LONGEST_HEADER = 100_000
_COUNTRIES = {NAD: "US", TIGER: "US"}
_GEOJSON_NAMES = [column.split("|")[0] for column in OPENADDRESSES_LAYOUT.columns]


class AddressTable(NamedTuple):
    """`records` has None for a row that cannot be read. Read them before asking for the next table."""

    name: str
    source: str
    records: Iterator[AddressRecord | None]

    @property
    def country(self) -> str:
        """The only one that this kind of file covers, if there is one."""
        return _COUNTRIES.get(self.source, "")


def address_tables(path: Path) -> Iterator[AddressTable]:
    """In a folder or zip, files of other kinds are passed over. Raises GazetteerError if there is no table at all."""
    is_empty = True
    for table in _tables(path):
        is_empty = False
        yield table._replace(records=_guarded(table.records, table.name))
    if is_empty:
        raise GazetteerError(
            f"{path} has no addresses that Waypost can read. It reads OpenAddresses (CSV or GeoJSON lines), BAN, NAD, "
            "Overture's Parquet, TIGER edges, and any CSV with a header with the columns number, street, lat, lon."
        )


def _tables(entry: Entry) -> Iterator[AddressTable]:
    return _guarded(_tables_in(entry), str(entry))


def _guarded(items: Iterable[Any], name: str) -> Iterator[Any]:
    try:
        yield from items
    except UnicodeDecodeError as error:
        raise GazetteerError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
    except (*UNREADABLE, ValueError, NotImplementedError, csv.Error) as error:
        raise GazetteerError(f"Cannot read {name}: {error}.") from error


def _tables_in(entry: Entry) -> Iterator[AddressTable]:
    if entry.is_dir():
        members: list[Entry] = list(entry.iterdir())
        for member in sorted(members, key=str):
            if not member.name.lower().startswith(_NOT_TABLES) and (
                member.is_dir() or _suffixes(member)[0] in _TABLE_SUFFIXES
            ):
                yield from _tables(member)
        return
    kind, compression = _suffixes(entry)
    with entry.open("rb") as raw, _DECOMPRESSORS.get(compression, lambda same: same)(raw) as file:
        if kind == ".zip":
            yield from _tables_in(zipfile.Path(zipfile.ZipFile(file)))
        elif kind == ".shp":
            from resolver.sources.tiger import read_edges

            folder: Any = entry.parent
            attributes = folder / (entry.name[: -len(kind)] + (".dbf" if entry.name.endswith(kind) else ".DBF"))
            yield AddressTable(str(entry), TIGER, read_edges(file.read(), attributes.read_bytes()))
        elif kind == ".parquet":
            from resolver.sources.overture import read_overture

            if records := read_overture(file):
                yield AddressTable(str(entry), OVERTURE, records)
        elif table := _text_table(str(entry), io.TextIOWrapper(file, encoding="utf-8-sig", newline="")):
            yield table
        elif isinstance(entry, Path):
            report(f"passed over {entry}, which has no address columns")


def _suffixes(entry: Entry) -> tuple[str, str]:
    """That of the content, and that of its compression."""
    name = Path(entry.name.lower())
    return (Path(name.stem).suffix, name.suffix) if name.suffix in _DECOMPRESSORS else (name.suffix, "")


def _text_table(name: str, file: IO[str]) -> AddressTable | None:
    for header_line, line in enumerate(islice(iter(lambda: file.readline(_LONGEST_HEADER), ""), _MOST_TITLE_LINES), 1):
        # The parcels and buildings in an OpenAddresses collection have no such property.
        if '"street"' in line.lower() and _feature_cells(line):
            read = OPENADDRESSES_LAYOUT.reader(_GEOJSON_NAMES)
            features = map(_feature_cells, filter(str.strip, chain([line], file)))
            return AddressTable(name, OPENADDRESSES, (read(cells) if cells else None for cells in features))
        for separator in _SEPARATORS:
            names = list(map(column_name, next(csv.reader([line], delimiter=separator))))
            if layout := next((layout for layout in LAYOUTS if layout.fits(names)), None):
                rows = _rows(file, separator, len(names), header_line)
                return AddressTable(name, layout.source, map(layout.reader(names), rows))
    return None


def _rows(file: IO[str], separator: str, width: int, header_line: int) -> Iterator[list[str]]:
    """Those that are not empty. Raises ValueError where an open quote has swallowed the rows after it."""
    reader, read = csv.reader(file, delimiter=separator), 0
    # The error is that of a cell that grows too long.
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num > read + 1 and any(_holds_a_row(cell, separator, width) for cell in cells):
                break
            read = reader.line_num
            if any(map(str.strip, cells)):
                yield cells
        else:
            return
    raise ValueError(f"a quote in line {header_line + read + 1} is not closed")


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    return "\n" in cell and cell.count(separator) >= width - 1


def _feature_cells(line: str) -> list[str] | None:
    """A line of GeoJSON as a row under `_GEOJSON_NAMES`."""
    try:
        feature = orjson.loads(line)
        properties = {name.lower(): value for name, value in feature["properties"].items()}
        geometry = feature.get("geometry") or {}
        if geometry.get("type") == "Point":
            properties["lon"], properties["lat"], *_ = geometry["coordinates"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return ["" if (value := properties.get(name)) is None else str(value) for name in _GEOJSON_NAMES]
