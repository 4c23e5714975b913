"""Chooses the writer for a format."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from service.files.delimited import DelimitedWriter, Style
from service.files.formats import OutputFormat
from service.files.json_lines import GeoJsonWriter, JsonLinesWriter
from service.files.results import Task
from service.files.table import Table, Writer


@contextmanager
def writing(out: IO[bytes], kind: OutputFormat, table: Table, task: Task, was_utf8: bool) -> Iterator[Writer]:
    """Raises `InvalidRequest` at once if the table cannot fit the format."""
    writer = _writer(out, kind, table, task, was_utf8)
    try:
        yield writer
    except BaseException:
        # Left open, their libraries would write to a closed file when they are collected.
        if kind in ("xlsx", "parquet"):
            with suppress(Exception):
                writer.finish()
        raise
    writer.finish()


def _writer(out: IO[bytes], kind: OutputFormat, table: Table, task: Task, was_utf8: bool) -> Writer:
    added = task.names_beside(table.names)
    match kind:
        case "xlsx":
            from service.files.workbook_writing import WorkbookWriter

            return WorkbookWriter(out, table, added)
        case "parquet":
            from service.files.parquet import ParquetWriter

            return ParquetWriter(out, table, task)
        case "jsonl":
            return JsonLinesWriter(out, table, task)
        case "geojson":
            return GeoJsonWriter(out, table, task)
    style = table.origin if isinstance(table.origin, Style) else Style()
    if kind != table.format:
        style = style._replace(separator="\t" if kind == "tsv" else ",")
    # Without the mark, Excel would go on reading the file in its old encoding.
    return DelimitedWriter(out, table, added, style._replace(has_mark=style.has_mark or not was_utf8))
