"""The packed form of a gazetteer: sorted, compressed Parquet tables. The server never imports this module."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from resolver.errors import GazetteerError
from resolver.records import Name, Place, Postcode

PACK_VERSION = 1
PLACES_FILE = "places.parquet"
POSTCODES_FILE = "postcodes.parquet"
# More postcodes can ship as further files beside the first.
_POSTCODE_FILES = "postcodes*.parquet"

_VERSION_FIELD = b"waypost_pack_version"
_STEPS_PER_DEGREE = 10_000
_ZSTD_LEVEL = 22
_PAGE_BYTES = 1 << 26
_BATCH_ROWS = 20_000

_NAME = pa.struct([("text", pa.string()), ("language", pa.string()), ("preferred", pa.bool_())])
_PLACES = pa.schema(
    zip(
        Place._fields,
        [pa.int32(), *[pa.string()] * 3, *[pa.int32()] * 6, pa.string(), pa.list_(_NAME), pa.list_(pa.string())],
        strict=True,
    )
)
# To save space, a row's name is null where it is its town's, and its point is an offset from its town's.
_POSTCODES = pa.schema(zip(Postcode._fields, [*[pa.string()] * 3, *[pa.int32()] * 5, pa.string()], strict=True))
_PLACE_ENCODINGS = {
    "id": "BYTE_STREAM_SPLIT",
    "name": "DELTA_LENGTH_BYTE_ARRAY",
    "lat": "BYTE_STREAM_SPLIT",
    "lon": "BYTE_STREAM_SPLIT",
    "county_id": "PLAIN",
    "population": "BYTE_STREAM_SPLIT",
    "names.list.element.text": "PLAIN",
}
_POSTCODE_ENCODINGS = {
    "code": "DELTA_BYTE_ARRAY",
    "place_name": "PLAIN",
    "lat": "BYTE_STREAM_SPLIT",
    "lon": "BYTE_STREAM_SPLIT",
    "town_id": "BYTE_STREAM_SPLIT",
}


def write_pack(folder: Path, places: Sequence[Place], postcodes: Sequence[Postcode]) -> None:
    """Writes both tables, with points rounded to four decimals."""
    stepped = {place.id: place._replace(lat=_steps(place.lat), lon=_steps(place.lon)) for place in places}
    offsets = [_relative(row, stepped.get(row.town_id or 0)) for row in postcodes]
    _write(folder / PLACES_FILE, list(stepped.values()), _PLACES, _PLACE_ENCODINGS)
    _write(folder / POSTCODES_FILE, offsets, _POSTCODES, _POSTCODE_ENCODINGS)


def read_places(folder: Path) -> Iterator[Place]:
    table = _read(folder / PLACES_FILE)
    for *plain, names, codes in _rows(_in_degrees(table, table["lat"], table["lon"])):
        others = tuple([Name(*name.values()) for name in names]) if names else ()
        yield Place._make((*plain, others, tuple(codes)))


def read_postcodes(folder: Path) -> Iterator[Postcode]:
    places = _read(folder / PLACES_FILE, ["id", "name", "lat", "lon"])
    for path in sorted(folder.glob(_POSTCODE_FILES)) or [folder / POSTCODES_FILE]:
        table = _read(path)
        towns = places.take(pc.index_in(table["town_id"], places["id"]))
        table = _replacing(table, "place_name", pc.coalesce(table["place_name"], towns["name"]))
        lat, lon = (pc.add(table[axis], towns[axis].fill_null(0)) for axis in ("lat", "lon"))
        yield from map(Postcode._make, _rows(_in_degrees(table, lat, lon)))


def _steps(degrees: float) -> int:
    return round(degrees * _STEPS_PER_DEGREE)


def _relative(row: Postcode, town: Place | None) -> tuple[Any, ...]:
    name, lat, lon = (town.name, town.lat, town.lon) if town else (None, 0, 0)
    own_name = None if row.place_name == name else row.place_name
    rest = row.region_id, row.county_id, row.town_id, row.source
    return row.country, row.code, own_name, _steps(row.lat) - lat, _steps(row.lon) - lon, *rest


def _write(path: Path, rows: Sequence[tuple[Any, ...]], schema: pa.Schema, encodings: dict[str, str]) -> None:
    columns = [[row[index] for row in rows] for index in range(len(schema))]
    pq.write_table(
        pa.table(columns, schema=schema.with_metadata({_VERSION_FIELD: str(PACK_VERSION)})),
        path,
        compression="zstd",
        compression_level=_ZSTD_LEVEL,
        use_dictionary=[name for name in schema.names if name not in encodings],
        column_encoding=encodings,
        row_group_size=len(rows) + 1,
        data_page_size=_PAGE_BYTES,
        max_rows_per_page=len(rows) + 1,
        write_statistics=False,
        write_page_checksum=True,
    )


def _read(path: Path, columns: list[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            if (file.schema_arrow.metadata or {}).get(_VERSION_FIELD) != str(PACK_VERSION).encode():
                raise GazetteerError(f"{path} is not packed in format {PACK_VERSION}. Reinstall Waypost.")
            return file.read(columns, use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise GazetteerError(f"The packed gazetteer {path} is missing or damaged. Reinstall Waypost.") from error


def _replacing(table: pa.Table, name: str, column: pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, column)


def _in_degrees(table: pa.Table, lat: pa.ChunkedArray, lon: pa.ChunkedArray) -> pa.Table:
    for axis, steps in (("lat", lat), ("lon", lon)):
        table = _replacing(table, axis, pc.divide(steps, float(_STEPS_PER_DEGREE)))
    return table


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    for batch in table.to_batches(_BATCH_ROWS):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
