"""Reads CSV, TSV and plain lines, and writes CSV and TSV. A row that keeps its separator is copied as it was."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from service.errors import InvalidRequest
from service.files.formats import InputFormat
from service.files.headers import MOST_TOP_ROWS, Header, find_header
from service.files.source import MAX_LINE_LENGTH, Source
from service.files.table import Result, Row, Table, cell_text, check_width

BYTE_ORDER_MARK = "\ufeff"
SEPARATORS = ",;\t|"

_LINE_ENDS = "\r\n"
_FORMULA_STARTS = frozenset("=+-@\t\r\n＝＋－＠")
_MOST_TOP_LINES = 200

# A cell may hold a whole polygon.
csv.field_size_limit(MAX_LINE_LENGTH)


class Style(NamedTuple):
    separator: str = ","
    quote: str = '"'
    line_end: str = "\n"
    has_mark: bool = False
    is_spaced: bool = False
    """Whether a space follows each separator."""


def unmarked_lines(source: Source) -> Iterator[str]:
    lines = source.lines()
    return chain((line.removeprefix(BYTE_ORDER_MARK) for line in islice(lines, 1)), lines)


def read_lines(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        return (Row([line.rstrip(_LINE_ENDS)]) for line in unmarked_lines(source))

    return Table("lines", ["address"], rows, origin=_style_of(next(source.lines(), "")))


def guess_header(source: Source, wanted: Sequence[str], styles: Iterable[Style]) -> tuple[Header, Style, list[Row]]:
    """With the style that reads it best, and the rows down to it."""
    lines = list(islice(unmarked_lines(source), _MOST_TOP_LINES))
    guesses = []
    for style in styles:
        rows: list[Row] = []
        with suppress(InvalidRequest):
            rows.extend(islice(_records(lines, style, source.name), MOST_TOP_ROWS))
        if header := find_header([row.cells for row in rows], wanted):
            guesses.append((header, style, rows[: header.position + 1]))
    if not guesses:
        next(_records(lines, Style(), source.name), None)
        raise InvalidRequest(f"{source.name} is empty.")
    return max(guesses, key=lambda guess: guess[0][:-1])


def read_delimited(
    source: Source, wanted: Sequence[str], separators: str = SEPARATORS, quote: str = '"', has_header: bool = True
) -> Table:
    """Of separators that fit equally well, the first is taken."""
    plain = _style_of(next(source.lines(), ""))
    _, style, top = guess_header(source, wanted, (plain._replace(separator=own, quote=quote) for own in separators))
    names = list(top[-1].cells)
    check_width(width := len(names))
    if width > 1 and all(name.startswith(" ") for name in names[1:]):
        style = style._replace(is_spaced=True)
        names = list(next(_records([top[-1].original], style, source.name)).cells)

    kind: InputFormat = "tsv" if separators[0] == "\t" else "csv"
    if not has_header:
        return Table(kind, [], lambda: _records(unmarked_lines(source), style, source.name), origin=style)

    def rows() -> Iterator[Row]:
        for row in islice(_records(unmarked_lines(source), style, source.name), len(top), None):
            yield row if len(row.cells) <= width else _too_wide(row, width, style)

    return Table(kind, names, rows, top, style)


class DelimitedWriter:
    def __init__(
        self, out: IO[bytes], table: Table, added: Sequence[str], style: Style, encoding: str = "utf-8"
    ) -> None:
        # In a narrower encoding only our own cells can hold a character that has no code.
        self._encode = codecs.getincrementalencoder(encoding)("replace").encode
        self._out = out
        self._style = style
        self._width = len(table.names)
        self._copies = isinstance(table.origin, Style) and table.origin.separator == style.separator
        # Any separator is quoted, so that a spreadsheet that splits at another finds no formula behind it.
        self._needs_quotes = re.compile(f"[{re.escape(',;' + style.separator + style.quote)}\t\r\n]").search
        titles = "".join(self._own_cells(row, 0) + style.line_end for row in table.top[:-1])
        out.write(self._encode(BYTE_ORDER_MARK * style.has_mark + titles))
        self.write(table.top[-1:] or [Row(table.names)], [added])

    def write(self, rows: Sequence[Row], results: Sequence[Result]) -> None:
        self._out.write(self._encode("".join(map(self._line, rows, results))))

    def finish(self) -> None:
        self._out.write(self._encode("", True))

    def _line(self, row: Row, result: Result) -> str:
        separator, line_end = self._style.separator, self._style.line_end
        if not row.cells and not any(result):
            return line_end
        added = ["" if cell is None else self._inert(cell) for cell in result]
        if len(row.cells) > self._width:
            # Only a pipe's later rows can be wider than was foreseen.
            added += map(self._quoted, row.cells[self._width :])
            row = Row(row.cells[: self._width])
        return f"{self._own_cells(row, self._width)}{separator}{separator.join(added)}{line_end}"

    def _own_cells(self, row: Row, width: int) -> str:
        padding = self._style.separator * (width - (len(row.cells) or 1))
        if self._copies and row.original is not None:
            return row.original.rstrip(_LINE_ENDS) + padding
        return self._style.separator.join(map(self._quoted, row.cells)) + padding

    def _inert(self, cell: Any) -> str:
        if type(cell) is not str:
            return str(cell)
        if cell[:1] in _FORMULA_STARTS:
            return self._quoted(f"'{cell}")
        return self._quoted(cell) if self._needs_quotes(cell) else cell

    def _quoted(self, cell: Any) -> str:
        text, quote = cell_text(cell), self._style.quote
        return f"{quote}{text.replace(quote, quote * 2)}{quote}" if self._needs_quotes(text) else text


def _style_of(first_line: str) -> Style:
    line_end = first_line[len(first_line.rstrip(_LINE_ENDS)) :] or "\n"
    return Style(line_end=line_end, has_mark=first_line.startswith(BYTE_ORDER_MARK))


def _records(lines: Iterable[str], style: Style, name: str) -> Iterator[Row]:
    """Each with its own text as `original`."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line
        taken.append("")

    dialect: Any = {"delimiter": style.separator, "quotechar": style.quote, "skipinitialspace": style.is_spaced}
    reader = csv.reader(taking(), strict=True, **dialect)
    while True:
        try:
            cells = next(reader, None)
        except csv.Error:
            if len(taken) > 1:
                number = reader.line_num - sum(map(bool, taken)) + 1
                raise InvalidRequest(f"Line {number} of {name} opens a quote that is not closed properly.") from None
            # Within one line, as in `"The Manor" Bath`, a stray quote swallows no other row.
            cells = next(csv.reader(taken, **dialect))
        if cells is None:
            return
        yield Row(cells, "".join(taken))
        taken.clear()


def _too_wide(row: Row, width: int, style: Style) -> Row:
    if width == 1:
        return Row([style.separator.join(row.cells)])
    if not "".join(row.cells[width:]).strip():
        return row
    return row._replace(fault=f"The row has more cells than the header: {len(row.cells)}, not {width}.")
