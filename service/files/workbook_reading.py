"""Reads one sheet of an xlsx workbook."""

import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from functools import lru_cache
from itertools import islice, repeat
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from service.errors import InvalidRequest
from service.files.headers import MOST_TOP_ROWS, Header, find_header
from service.files.queries import UnusableCell
from service.files.source import Source
from service.files.table import Row, Table, cell_text

# A format that only places digits, such as 00000 or 00000\-0000, perhaps behind a locale.
_DIGIT_FORMAT = re.compile(r'(?:\[[^]]*\])*(0[0 \\"-]*0)(?:;.*)?')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_BLOCK_BYTES = 1024 * 1024
_FORMATS_KEPT = 256


class Sheet(NamedTuple):
    file: IO[bytes]
    part: str
    """The name of the sheet's XML in the archive."""
    title: str
    other_titles: list[str]


def read_workbook(source: Source, wanted: Sequence[str], title: str | None, has_header: bool) -> Table:
    """Without a title, the first visible sheet that has an address column."""
    file = source.whole()
    with _reading(source):
        sheets = _sheets(file, data_only=True)
        header, sheet = _choose(sheets, wanted, title, source.name)
        formulas = _sheets(file, data_only=False)[sheet.title] if _has_formulas(sheet) else None
        top = list(islice(_rows(sheet, formulas), header.position + 1)) if has_header else []

    def rows() -> Iterator[Row]:
        with _reading(source):
            yield from islice(_rows(sheet, formulas), len(top), None)

    origin = Sheet(file, sheet._worksheet_path, sheet.title, [other for other in sheets if other != sheet.title])
    return Table("xlsx", list(map(cell_text, top[-1].cells)) if top else [], rows, top, origin)


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    # It warns of each feature that it would drop on saving, and it never saves this workbook.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        yield
    except (BadZipFile, zlib.error, OSError, EOFError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise InvalidRequest(f"{source.name} is not an xlsx workbook, or is damaged or has a password.") from error


def _sheets(file: IO[bytes], data_only: bool) -> dict[str, Any]:
    sheets = load_workbook(file, read_only=True, data_only=data_only, keep_links=False).worksheets
    for sheet in sheets:
        # The size that a sheet declares is often wrong.
        sheet.reset_dimensions()
    return {sheet.title: sheet for sheet in sheets}


def _choose(sheets: dict[str, Any], wanted: Sequence[str], title: str | None, name: str) -> tuple[Header, Any]:
    candidates = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    if title is not None:
        candidates = [sheet for own, sheet in sheets.items() if own.casefold() == title.casefold()]
        if not candidates:
            raise InvalidRequest(f"No sheet is named {title!r}. The sheets are {', '.join(map(repr, sheets))}.")
    found = []
    for sheet in candidates:
        rows = [list(map(cell_text, row.cells)) for row in islice(_rows(sheet, None), MOST_TOP_ROWS)]
        if header := find_header(rows, wanted):
            found.append((header, sheet))
    if not found:
        raise InvalidRequest(f"{name} is empty." if title is None else f"The sheet {title!r} is empty.")
    return max(found, key=lambda pair: (pair[0].known_names > 0, pair[0].filled_cells > 1))


def _has_formulas(sheet: Any) -> bool:
    with sheet._get_source() as xml:
        return any(_FORMULA.search(block) for block in iter(lambda: xml.read(_BLOCK_BYTES) + xml.readline(16), b""))


def _rows(sheet: Any, formulas: Any) -> Iterator[Row]:
    written_rows = formulas.iter_rows(values_only=True) if formulas else repeat(())
    for row, written in zip(sheet.iter_rows(), written_rows, strict=False):
        cells = list(map(_value, row))
        for index, formula in enumerate(written):
            if formula is not None and cells[index] is None:
                is_calculated = row[index].data_type == "str"
                cells[index] = "" if is_calculated else UnusableCell(getattr(formula, "text", formula))
        while cells and cells[-1] is None:
            cells.pop()
        yield Row(cells)


def _value(cell: Any) -> Any:
    value = cell.value
    if type(value) is str:
        return unescape(value) if "_x" in value else value
    if type(value) is int and value >= 0 and (mask := _digit_mask(cell.number_format)):
        digits = list(str(value).zfill(mask.count("0")))
        extra = "".join(digits[: len(digits) - mask.count("0")])
        placed = iter(digits[len(extra) :])
        return extra + "".join(next(placed) if mark == "0" else mark for mark in mask)
    return value.date() if type(value) is datetime and value.time() == time() else value


@lru_cache(_FORMATS_KEPT)
def _digit_mask(number_format: str) -> str | None:
    found = _DIGIT_FORMAT.fullmatch(number_format)
    return found[1].replace("\\", "").replace('"', "") if found else None
