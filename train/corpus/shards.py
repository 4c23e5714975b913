"""Corpus shards: Parquet files of text and character spans, which outlive any tokenizer."""

from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from train.corpus.records import Row
from train.errors import TrainingError

FORMAT_VERSION = 1
VALIDATION = "validation.parquet"

_VERSION_KEY = b"waypost_corpus_version"
_SCHEMA = pa.schema(
    {
        "text": pa.string(),
        "tags": pa.list_(pa.string()),
        "starts": pa.list_(pa.int32()),
        "ends": pa.list_(pa.int32()),
        "country": pa.string(),
        "point": pa.list_(pa.float32()),
    },
    metadata={_VERSION_KEY: str(FORMAT_VERSION)},
)
_BUFFERED_ROWS = 5000


def shard_name(number: int) -> str:
    return f"train-{number:04}.parquet"


def training_shards(corpus: Path) -> list[Path]:
    if not (corpus / VALIDATION).exists():
        raise TrainingError(f"{corpus} holds no corpus. Build one with `waypost-train corpus`.")
    return sorted(corpus.glob("train-*.parquet"))


def validation_rows(corpus: Path) -> list[Row]:
    training_shards(corpus)
    if rows := read_shard(corpus / VALIDATION):
        return rows
    raise TrainingError(f"{corpus} has no validation rows. Raise rows or validation_share.")


class ShardWriter:
    def __init__(self, path: Path) -> None:
        self._writer = pq.ParquetWriter(path, _SCHEMA, compression="zstd")
        self._rows: list[Row] = []

    def add(self, row: Row) -> None:
        self._rows.append(row)
        if len(self._rows) == _BUFFERED_ROWS:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        rows, self._rows = self._rows, []
        span_columns = ([[span[field] for span in row.spans] for row in rows] for field in range(3))
        columns = [
            [row.text for row in rows],
            *span_columns,
            [row.country for row in rows],
            [row.point for row in rows],
        ]
        self._writer.write_table(pa.table(columns, _SCHEMA))


def read_table(path: Path) -> pa.Table:
    try:
        table = pq.read_table(path)
    except (OSError, pa.ArrowException) as error:
        raise TrainingError(f"Cannot read the corpus shard {path}: {error}") from error
    version = (table.schema.metadata or {}).get(_VERSION_KEY, b"none").decode()
    if version != str(FORMAT_VERSION):
        raise TrainingError(f"{path} has corpus format {version}; this Waypost reads {FORMAT_VERSION}.")
    return table


def read_shard(path: Path) -> list[Row]:
    columns = (column.to_pylist() for column in read_table(path).columns)
    return [
        Row(text, list(zip(tags, starts, ends, strict=True)), country, point and tuple(point))
        for text, tags, starts, ends, country, point in zip(*columns, strict=True)
    ]
