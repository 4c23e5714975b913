"""Reads the addresses theme of Overture Maps, as Parquet."""

from collections.abc import Iterator
from typing import IO, Any

import shapely
from pyarrow import parquet

from resolver.sources.address_layouts import AddressRecord, point_of

_REQUIRED = {"geometry", "number", "street"}
_OPTIONAL = "unit", "postcode", "postal_city", "address_levels", "country"
_BATCH_ROWS = 20_000


def read_overture(file: IO[bytes]) -> Iterator[AddressRecord] | None:
    """None for any other Parquet file. Raises ValueError or OSError."""
    table = parquet.ParquetFile(file)
    return _records(table) if _REQUIRED.issubset(table.schema_arrow.names) else None


def _records(table: parquet.ParquetFile) -> Iterator[AddressRecord]:
    columns = [*_REQUIRED, *(name for name in _OPTIONAL if name in table.schema_arrow.names)]
    for batch in table.iter_batches(_BATCH_ROWS, columns=columns):
        points = shapely.from_wkb(batch["geometry"].to_numpy(zero_copy_only=False), on_invalid="ignore")
        rows = batch.drop_columns("geometry").to_pylist()
        for row, lat, lon in zip(rows, shapely.get_y(points).tolist(), shapely.get_x(points).tolist(), strict=True):
            # Levels run from the widest to the town. In the US a lone level is the state.
            levels = [_text(level["value"]) for level in row.get("address_levels") or ()]
            town = levels[-1] if len(levels) > (row.get("country") == "US") else ""
            yield AddressRecord(
                _text(row["number"]),
                _text(row["street"]),
                _text(row.get("unit")),
                town or _text(row.get("postal_city")),
                region=levels[0] if len(levels) > 1 else "",
                postcode=_text(row.get("postcode")),
                country=_text(row.get("country")),
                other_city=_text(row.get("postal_city")),
                point=point_of(lat, lon),
            )


def _text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())
