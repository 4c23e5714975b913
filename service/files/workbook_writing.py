"""Writes xlsx by adding cells to the XML of one sheet, and copying the rest of the workbook.

No library both streams a workbook and keeps its styles, charts, other sheets and the stored values of its formulas.
"""

import io
import math
import re
import shutil
from collections.abc import Iterator, Sequence
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.utils import column_index_from_string, get_column_letter

from service.errors import InvalidRequest
from service.files.table import MAX_COLUMNS, Result, Row, Table, cell_text, is_exact_number
from service.files.workbook_reading import Sheet

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767

_BLOCK_CHARACTERS = 256 * 1024
# Smaller sheets are written without the zip64 extension, which some spreadsheets cannot read.
_MOST_PLAIN_ZIP_CELLS = 20_000_000
_DATA_START = re.compile(r"<(\w+:|)sheetData\s*(/?)>")
_DIMENSION = re.compile(r"(<(?:\w+:)?dimension\s+ref=)([\"']).*?\2")
_ROW_OR_END = re.compile(
    r"\s*(?:<(?:\w+:)?row\b([^>]*?)(?:/>|(?<!/)>(.*?)</(?:\w+:)?row>)|(?=</(?:\w+:)?sheetData>))", re.S
)
_CELL = re.compile(r"<(?:\w+:)?c(?=[\s/>])(?:[^>]*?\sr=[\"']([A-Z]+))?")
_MERGE = re.compile(rb"mergeCell\s+ref=[\"'][A-Z]{1,3}(\d{1,7}):([A-Z]{1,3})(\d{1,7})[\"']")
_ROW_NUMBER = re.compile(r"\sr=[\"'](\d+)")
_SPANS = re.compile(r"\sspans=([\"']).*?\1")
_UNSAFE = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}


def check_fits(table: Table, added_columns: int) -> None:
    rows, columns = (table.row_count or 0) + len(_top(table)), _own_width(table) + added_columns
    for count, most, things in ((rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns")):
        if count > most:
            raise InvalidRequest(
                f"An xlsx sheet holds {most:,} {things}, and this needs {count:,}. Write CSV or Parquet."
            )


class WorkbookWriter:
    """Text goes in as inline strings, which a spreadsheet never reads as formulas."""

    def __init__(self, out: IO[bytes], table: Table, added: Sequence[str]) -> None:
        self._copies = table.format == "xlsx"
        sheet = table.origin if self._copies else _blank_sheet()
        top = _top(table)
        self._width = _own_width(table)
        self._letters = [get_column_letter(number + 1) for number in range(self._width + len(added))]
        self._number = 0
        last_row = len(top) + (table.row_count or 0)

        original, self._archive = ZipFile(sheet.file), ZipFile(out, "w", ZIP_DEFLATED)
        for name in dict.fromkeys(original.namelist()):
            if name != sheet.part:
                with original.open(name) as part, self._archive.open(name, "w") as copy:
                    shutil.copyfileobj(part, copy)
        is_large = last_row * len(self._letters) > _MOST_PLAIN_ZIP_CELLS
        self._out = self._archive.open(sheet.part, "w", force_zip64=is_large)
        self._xml = _SheetXml(io.TextIOWrapper(original.open(sheet.part), "utf-8", newline=""))
        self._rows = self._xml.rows()
        self._out.write(_DIMENSION.sub(rf'\1"A1:{self._letters[-1]}{last_row}"', self._xml.head).encode())
        self.write(top, [*[()] * (len(top) - 1), added])

    def write(self, rows: Sequence[Row], results: Sequence[Result]) -> None:
        self._out.write("".join(map(self._row, rows, results)).encode())

    def finish(self) -> None:
        self._out.write(self._xml.rest().encode())
        self._out.close()
        self._archive.close()

    def _row(self, row: Row, result: Result) -> str:
        self._number += 1
        attributes, own = next(self._rows, None) or (f' r="{self._number}"', "")
        if not self._copies:
            own = self._cells(row.cells, 0)
        elif result:
            own = _within(own, self._width)
        prefix = self._xml.prefix
        return f"<{prefix}row{_SPANS.sub('', attributes)}>{own}{self._cells(result, self._width)}</{prefix}row>"

    def _cells(self, values: Sequence[Any], start: int) -> str:
        filled = zip(self._letters[start:], values, strict=False)
        cells = "".join(_cell(f"{letter}{self._number}", value) for letter, value in filled if value not in (None, ""))
        return re.sub("<(/?)", rf"<\1{self._xml.prefix}", cells) if self._xml.prefix else cells


class _SheetXml:
    """Cuts a sheet's XML into what comes before the rows, each row, and the rest."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        while not (start := _DATA_START.search(self._buffer)):
            self._read_more()
        self.prefix = start[1]
        self.head = f"{self._buffer[: start.start()]}<{self.prefix}sheetData>"
        self._buffer = (f"</{self.prefix}sheetData>" if start[2] else "") + self._buffer[start.end() :]

    def rows(self) -> Iterator[tuple[str, str] | None]:
        """The attributes and the cells of each row from the first, or None for one that the XML leaves out."""
        number = 0
        while True:
            while not (row := _ROW_OR_END.match(self._buffer, self._position)):
                self._read_more()
            if row[1] is None:
                return
            stated = _ROW_NUMBER.search(row[1])
            number, previous = int(stated[1]) if stated else number + 1, number
            yield from [None] * (number - previous - 1)
            self._position = row.end()
            yield row[1], row[2] or ""

    def rest(self) -> str:
        return self._buffer[self._position :] + self._text.read()

    def _read_more(self) -> None:
        if not (more := self._text.read(max(_BLOCK_CHARACTERS, len(self._buffer) - self._position))):
            raise InvalidRequest("Cannot add cells to this workbook. Save it again in a spreadsheet, or write CSV.")
        self._buffer, self._position = self._buffer[self._position :] + more, 0


def _top(table: Table) -> list[Row]:
    """A copied sheet gains no header, since its formulas name their rows."""
    return table.top if table.top or table.format == "xlsx" else [Row(table.names)]


def _own_width(table: Table) -> int:
    """The columns before ours, which a merged cell in the header or the rows below it would hide."""
    width = len(table.names)
    if table.format != "xlsx":
        return width
    last_row = len(table.top) + (table.row_count or 0)
    with ZipFile(table.origin.file) as archive, archive.open(table.origin.part) as xml:
        unfinished = b""
        while block := xml.read(_BLOCK_CHARACTERS):
            tags, _, unfinished = (unfinished + block).rpartition(b">")
            for top, right, bottom in _MERGE.findall(tags):
                if int(bottom) >= len(table.top) and int(top) <= last_row:
                    width = max(width, column_index_from_string(right.decode()))
    return width


def _blank_sheet() -> Sheet:
    workbook, file = Workbook(), io.BytesIO()
    workbook.save(file)
    sheet = workbook.worksheets[0]
    return Sheet(file, sheet.path.lstrip("/"), sheet.title, [])


def _within(cells: str, width: int) -> str:
    """Without the cells past the table's last column, which have a style but no value."""
    column = 0
    for cell in _CELL.finditer(cells):
        column = column_index_from_string(cell[1]) if cell[1] else column + 1
        if column > width:
            return cells[: cell.start()]
    return cells


def _cell(reference: str, value: Any) -> str:
    if type(value) is bool:
        return f'<c r="{reference}" t="b"><v>{value:d}</v></c>'
    if is_exact_number(value) and math.isfinite(value):
        return f'<c r="{reference}"><v>{value}</v></c>'
    if len(text := cell_text(value)) > MAX_CELL_LENGTH:
        raise InvalidRequest(f"Cell {reference} has over {MAX_CELL_LENGTH:,} characters, too many for xlsx. Write CSV.")
    text = _UNSAFE.sub(lambda found: _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_", text)
    return f'<c r="{reference}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
