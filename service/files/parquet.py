"""Reads and writes Parquet. Columns that came from Parquet pass through as Arrow arrays, with their own types."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from service.errors import InvalidRequest
from service.files.results import NUMBER_TYPES, Task
from service.files.source import Source
from service.files.table import Result, Row, Table, cell_text, unique_names
from service.limits import MAX_BATCH_TEXTS

_ROWS_PER_GROUP = 50_000
_READ_BUFFER_BYTES = 64 * 1024
_ARROW_TYPES: dict[frozenset[type], Any] = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({date}): pa.date32(),
    frozenset({datetime}): pa.timestamp("us"),
}


def read_parquet(source: Source) -> Table:
    try:
        file = pq.ParquetFile(source.whole(), buffer_size=_READ_BUFFER_BYTES, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InvalidRequest(f"{source.name} is not a Parquet file, or is damaged.") from error

    def rows() -> Iterator[Row]:
        try:
            for batch in file.iter_batches(MAX_BATCH_TEXTS, use_threads=False):
                for index, cells in enumerate(zip(*map(_values, batch.columns), strict=True)):
                    yield Row(cells, (batch, index))
        except (pa.ArrowException, OSError) as error:
            raise InvalidRequest(f"{source.name} is damaged.") from error

    schema = file.schema_arrow
    return Table("parquet", schema.names, rows, origin=schema, row_count=file.metadata.num_rows)


class ParquetWriter:
    def __init__(self, out: IO[bytes], table: Table, task: Task) -> None:
        self._copies = table.format == "parquet"
        self._schema = table.origin if self._copies else _schema_of(table)
        self._width = len(table.names)
        for name, own_name in zip(task.names, task.names_beside(self._schema.names), strict=True):
            self._schema = self._schema.append(pa.field(own_name, _arrow_type({NUMBER_TYPES.get(name, str)})))
        self._writer = pq.ParquetWriter(out, self._schema, compression="zstd")
        self._waiting: list[pa.RecordBatch] = []

    def write(self, rows: Sequence[Row], results: Sequence[Result]) -> None:
        own = _original_columns(rows) if self._copies else [self._column(rows, index) for index in range(self._width)]
        added = map(pa.array, zip(*results, strict=True), self._schema.types[self._width :])
        self._waiting += pa.Table.from_arrays([*own, *added], schema=self._schema).to_batches()
        if sum(map(len, self._waiting)) >= _ROWS_PER_GROUP:
            self._write_group()

    def finish(self) -> None:
        self._write_group()
        self._writer.close()

    def _column(self, rows: Sequence[Row], index: int) -> pa.Array:
        kind = self._schema.types[index]
        cells = [row.cells[index] if index < len(row.cells) else None for row in rows]
        if kind == pa.string():
            cells = [None if cell is None else cell_text(cell) for cell in cells]
        return pa.array(cells, kind)

    def _write_group(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.Table.from_batches(self._waiting))
            self._waiting.clear()


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_binary(column.type) or pa.types.is_temporal(column.type):
        # Some writers store text as bytes, and Python's times have no nanoseconds.
        try:
            return column.cast(pa.string()).to_pylist()
        except pa.ArrowException:
            pass
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return list(map(str, (column[index : index + 1] for index in range(len(column)))))


def _original_columns(rows: Sequence[Row]) -> list[pa.ChunkedArray]:
    runs = (list(run) for _, run in groupby((row.original for row in rows), lambda original: id(original[0])))
    return pa.Table.from_batches([run[0][0].slice(run[0][1], len(run)) for run in runs]).columns


def _schema_of(table: Table) -> pa.Schema:
    types = [*table.types, *[set()] * (len(table.names) - len(table.types))]
    return pa.schema(zip(unique_names(table.names), map(_arrow_type, types), strict=True))


def _arrow_type(types: set[type]) -> pa.DataType:
    """A column of mixed values is text."""
    return _ARROW_TYPES.get(frozenset(types - {type(None)}), pa.string())
