"""The packed form of a gazetteer: sorted, compressed Parquet tables. The server never imports this module."""

from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from resolver.errors import GazetteerError
from resolver.records import Name, Place, Postcode
from resolver.sectors import CODE_LAYOUT, STEPS_PER_DEGREE, Sector

PACK_VERSION = 1
PLACES_FILE = "places.parquet"
POSTCODES_FILE = "postcodes.parquet"
SECTORS_FILE = "sectors.parquet"

_VERSION_FIELD = b"waypost_pack_version"
_STEPS_PER_DEGREE = 10_000
_FINE_STEPS = STEPS_PER_DEGREE // _STEPS_PER_DEGREE
_ZSTD_LEVEL = 22
_PAGE_BYTES = 1 << 26
_BATCH_ROWS = 20_000

_NAME = pa.struct([("text", pa.string()), ("language", pa.string()), ("preferred", pa.bool_())])
_PLACES = pa.schema(
    zip(
        [field for field in Place._fields if field != "town_id"],
        [pa.int32(), *[pa.string()] * 3, *[pa.int32()] * 6, pa.string(), pa.list_(_NAME), pa.list_(pa.string())],
        strict=True,
    )
)
# To save space, a row's name is null where it is its town's, and its point is an offset from its town's.
_POSTCODES = pa.schema(zip(Postcode._fields[:-1], [*[pa.string()] * 3, *[pa.int32()] * 5, pa.string()], strict=True))
# A code's point is its step from the code before it, with the sign in the lowest bit.
_SECTORS = pa.schema(
    [
        *zip(Sector._fields[:-1], [pa.string(), pa.string(), pa.int32(), pa.int32()], strict=True),
        ("ending", pa.list_(pa.binary())),
        *[(name, pa.list_(pa.int32())) for name in ("lat", "lon", "town_id")],
    ]
)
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
_SECTOR_ENCODINGS = {
    "prefix": "DELTA_BYTE_ARRAY",
    "ending.list.element": "PLAIN",
    "lat.list.element": "BYTE_STREAM_SPLIT",
    "lon.list.element": "BYTE_STREAM_SPLIT",
    "town_id.list.element": "PLAIN",
}


def write_pack(folder: Path, places: Sequence[Place], postcodes: Sequence[Postcode], sectors: Sequence[Sector]) -> None:
    """Writes the tables, with points rounded to four decimals."""
    stepped = {place.id: place._replace(lat=_steps(place.lat), lon=_steps(place.lon)) for place in places}
    offsets = [_relative(row, stepped.get(row.town_id or 0)) for row in postcodes]
    rows = [attrgetter(*_PLACES.names)(place) for place in stepped.values()]
    _write(folder / PLACES_FILE, rows, _PLACES, _PLACE_ENCODINGS)
    _write(folder / POSTCODES_FILE, offsets, _POSTCODES, _POSTCODE_ENCODINGS)
    _write(folder / SECTORS_FILE, [_packed_sector(sector) for sector in sectors], _SECTORS, _SECTOR_ENCODINGS)


def read_places(folder: Path) -> Iterator[Place]:
    table = _read(folder / PLACES_FILE)
    for *plain, names, codes in _rows(_in_degrees(table, table["lat"], table["lon"])):
        others = tuple([Name(*name.values()) for name in names]) if names else ()
        yield Place._make((*plain, None, others, tuple(codes)))


def read_postcodes(folder: Path) -> Iterator[Postcode]:
    places = _read(folder / PLACES_FILE, ["id", "name", "lat", "lon"])
    table = _read(folder / POSTCODES_FILE)
    towns = places.take(pc.index_in(table["town_id"], places["id"]))
    table = _replacing(table, "place_name", pc.coalesce(table["place_name"], towns["name"]))
    lat, lon = (pc.add(table[axis], towns[axis].fill_null(0)) for axis in ("lat", "lon"))
    table = _in_degrees(table, lat, lon).append_column("source_id", pa.nulls(len(table)))
    yield from map(Postcode._make, _rows(table))


def read_sectors(folder: Path) -> Iterator[Sector]:
    table = _read(folder / SECTORS_FILE)
    lists = {name: pc.list_flatten(table[name]) for name in ("ending", "lat", "lon", "town_id")}
    codes = np.zeros(len(lists["ending"]), CODE_LAYOUT)
    for name, values in lists.items():
        codes[name] = values.to_numpy()
    ends = np.cumsum(pc.list_value_length(table["ending"]).to_numpy(), dtype=int)
    for row, members in zip(_rows(table.drop_columns(list(lists))), np.split(codes, ends), strict=False):
        for axis in ("lat", "lon"):
            members[axis] = np.cumsum(members[axis] >> 1 ^ -(members[axis] & 1)) * _FINE_STEPS
        yield Sector._make((*row, members.tobytes()))


def _packed_sector(sector: Sector) -> tuple[Any, ...]:
    codes = sector.array
    steps = [np.diff(np.rint(codes[axis] / _FINE_STEPS).astype(np.int32), prepend=0) for axis in ("lat", "lon")]
    unsigned = [(step << 1 ^ step >> 31).tolist() for step in steps]
    return *sector[:-1], codes["ending"].tolist(), *unsigned, codes["town_id"].tolist()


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
