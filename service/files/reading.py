"""Opens the input as a table, in the format that the user, its name or its first bytes give."""

import codecs
from collections.abc import Sequence
from contextlib import suppress

from service.errors import InvalidRequest
from service.files.columns import listing
from service.files.delimited import SEPARATORS, Style, guess_header, read_delimited, read_lines, unmarked_lines
from service.files.formats import BINARY_FORMATS, InputFormat, OutputFormat
from service.files.headers import is_header_data, looks_like_address
from service.files.json_lines import read_json_lines
from service.files.source import Source
from service.files.table import Table

PIPE_ROWS_SURVEYED = 10_000

_STARTS: dict[bytes, InputFormat] = {b"PK\x03\x04": "xlsx", b"PAR1": "parquet"}
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7")
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"


def text_encoding(name: str) -> str:
    """Python's own name for it. Raises `InvalidRequest`."""
    with suppress(LookupError, ValueError):
        "".encode(name)
        if (known := codecs.lookup(name).name) not in _NOT_FOR_FILES:
            return known
    raise InvalidRequest(f"{name!r} is not an encoding, such as utf-8, cp1252 or utf-16.")


def input_format(
    source: Source, named: InputFormat | None, wanted: Sequence[str], has_header: bool | None
) -> InputFormat:
    start = source.start()
    if start.startswith(_OLD_EXCEL_START):
        raise InvalidRequest(f"{source.name} is an old xls workbook or has a password. Save it as plain xlsx or CSV.")
    if known := next((kind for mark, kind in _STARTS.items() if start.startswith(mark)), named):
        return known
    first_line = next(filter(str.strip, unmarked_lines(source)), "").strip()
    if first_line.startswith(("{", "[{")) or first_line == "[":
        return "jsonl"
    if has_header is False and not wanted:
        return "lines"
    header, style, top = guess_header(source, wanted, map(Style, SEPARATORS))
    names = top[-1].cells
    is_unspaced = len(names) > 1 and not looks_like_address(names)
    if (
        wanted
        or has_header
        or (header.known_names and not names[0][:1].isdigit())
        or (is_unspaced and not header.position)
    ):
        return "tsv" if style.separator == "\t" else "csv"
    return "lines"


def read_table(
    source: Source,
    kind: InputFormat,
    output: OutputFormat,
    wanted: Sequence[str],
    sheet: str | None,
    has_header: bool | None,
) -> Table:
    """Surveyed. A pipe is surveyed only at its start, unless the output must know every row and column beforehand."""
    if sheet is not None and kind != "xlsx":
        raise InvalidRequest("--sheet is only for an xlsx input.")
    if has_header is not None and kind in ("jsonl", "parquet"):
        raise InvalidRequest("--header and --no-header are only for a CSV, TSV or xlsx input.")
    if source.is_pipe and (output in BINARY_FORMATS or (kind == "jsonl" and output in ("csv", "tsv"))):
        source.whole()
    table = _open(source, kind, wanted, sheet, has_header is not False)
    if kind != "parquet":
        table.survey(PIPE_ROWS_SURVEYED if source.is_pipe else None, with_types=output == "parquet")
    if not table.names:
        raise InvalidRequest(f"{source.name} is empty.")
    if has_header is False:
        width = len(table.names)
        table.names = [f"column_{number + 1}" for number in range(width)] if width > 1 else ["address"]
    elif has_header is None and is_header_data(table, wanted):
        raise InvalidRequest(
            f"Row {len(table.top)} of {source.name} looks like data, not a header. Give --no-header if it is data, "
            f"--header if it is not, or --from lines if each line is one address. {listing(table.names)}"
        )
    source.last_pass()
    return table


def _open(source: Source, kind: InputFormat, wanted: Sequence[str], sheet: str | None, has_header: bool) -> Table:
    match kind:
        case "xlsx":
            from service.files.workbook_reading import read_workbook

            return read_workbook(source, wanted, sheet, has_header)
        case "parquet":
            from service.files.parquet import read_parquet

            return read_parquet(source)
        case "jsonl":
            return read_json_lines(source)
        case "lines":
            return read_lines(source)
    return read_delimited(source, wanted, "\t" + SEPARATORS if kind == "tsv" else SEPARATORS, has_header=has_header)
