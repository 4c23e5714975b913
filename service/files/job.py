"""One run over a file, from its path to the closing summary."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import orjson

from service.errors import InvalidRequest
from service.files.answering import Engine, answered
from service.files.chunks import chunks
from service.files.columns import Choice, Layout, choose_columns, describe, unused_parts
from service.files.destination import check_apart, destination
from service.files.errors import RunError
from service.files.formats import (
    BINARY_FORMATS,
    STANDARD_STREAM,
    InputFormat,
    OutputFormat,
    named_format,
    output_format,
)
from service.files.headers import is_header_unproven
from service.files.queries import Questions
from service.files.reading import input_format, read_table, text_encoding
from service.files.reporting import Summary, note, progress
from service.files.results import Task
from service.files.source import Source
from service.files.table import Table
from service.files.writing import writing


@dataclass(frozen=True)
class Job:
    input: Path
    output: Path | None
    columns: Choice
    input_format: InputFormat | None = None
    output_format: OutputFormat | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    workers: int | None = None
    has_header: bool | None = None
    """None if the user has not said."""

    @property
    def wanted(self) -> list[str]:
        return [name for names in self.columns.values() for name in names]


def run(job: Job, task: Task, engine: Engine) -> None:
    """Raises `InvalidRequest` for a fault in the input or the options, and otherwise `RunError`."""
    summary = Summary(task)
    try:
        with _opened(job.input) as file:
            check_apart(file, job.output)
            name = "The input" if job.input == STANDARD_STREAM else str(job.input)
            source = Source(file, name, text_encoding(job.encoding))
            kind = job.input_format or input_format(source, named_format(job.input), job.wanted, job.has_header)
            output = _output_format(job, task, kind)
            table = read_table(source, kind, output, job.wanted, job.sheet, job.has_header)
            _work(job, task, engine, table, output, source.encoding.startswith("utf-8"), summary)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RunError(f"Cannot write {job.output or 'the output'}: {error.strerror or error}.") from None
    for line in summary.lines():
        note(line)
    if job.output:
        note(f"Wrote {job.output}.")


def _work(
    job: Job, task: Task, engine: Engine, table: Table, output: OutputFormat, was_utf8: bool, summary: Summary
) -> None:
    layout = choose_columns(table.names, job.columns)
    if output == "xlsx":
        from service.files.workbook_writing import check_fits

        check_fits(table, len(task.names))
    for line in _plan(job, task, table, layout, output):
        note(line)
    workers = job.workers or engine.default_workers(task.operation, table.row_count)
    settings = orjson.dumps([task.names, task.options, engine.identity(task.operation)], option=orjson.OPT_SORT_KEYS)
    with (
        destination(job.output, settings) as (out, journal),
        writing(out, output, table, task, was_utf8) as writer,
        progress(table.row_count, may_draw=bool(job.output) or not sys.stdout.isatty()) as show,
        closing(answered(chunks(table, Questions(layout, task)), task, engine, workers, journal)) as batches,
    ):
        for rows, results, is_resumed in batches:
            writer.write(rows, results)
            summary.add(results, is_resumed)
            show(summary.rows)
    if journal.dropped_any:
        note("The input or the options had changed since the interrupted run, so rows were answered afresh.")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        file = open(sys.stdin.fileno(), "rb", closefd=False) if path == STANDARD_STREAM else path.open("rb")  # noqa: SIM115
    except OSError as error:
        raise InvalidRequest(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        yield file


def _output_format(job: Job, task: Task, kind: InputFormat) -> OutputFormat:
    output = job.output_format or output_format(job.output, kind)
    if output == "geojson" and task.operation != "geocode":
        raise InvalidRequest("Only geocode has points to write as GeoJSON.")
    if output in BINARY_FORMATS and not job.output and sys.stdout.isatty():
        raise InvalidRequest(f"A terminal cannot show {output}. Give --output.")
    return output


def _plan(job: Job, task: Task, table: Table, layout: Layout, output: OutputFormat) -> Iterator[str]:
    """Whatever was chosen for the user."""
    if table.format == "xlsx" and job.sheet is None and (others := table.origin.other_titles):
        yield f"Reading the sheet {table.origin.title!r}. --sheet chooses another: {', '.join(map(repr, others))}."
    if len(table.top) > 1:
        kept = "kept" if output in ("csv", "tsv", "xlsx") else f"left out, as {output} has no place for it"
        yield f"The header is row {len(table.top)}. What is above it is {kept}."
    if job.has_header is None and is_header_unproven(table, job.wanted):
        yield f"Taking row {len(table.top)} as the header. If it is data, give --no-header."
    if table.format == "lines":
        yield "Taking each line as one address."
    elif not job.wanted:
        yield f"Taking the {describe(layout, table.names)}."
    if unused := unused_parts(layout, table.names):
        yield f"Not using {unused}. To read other columns, name them all with --column or the likes of --region-column."
    added = task.names_beside(table.names)
    if table.format == output == "xlsx" and not table.top:
        yield f"The sheet has no header to name our columns in. They are {', '.join(added)}."
    if renamed := [added[first] for first in (0, len(task.outcome_names)) if added[first] != task.names[first]]:
        yield f"Your columns keep their names, so ours have a prefix, as in {' and '.join(renamed)}."
