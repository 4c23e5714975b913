"""Finds a table's header below any title, and tells a header from a first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from service.files.column_names import SHORT_ROLES, VAGUE_ROLES, Meaning, meanings, name_key
from service.files.table import Table, cell_text

MOST_TOP_ROWS = 30

_NUMBER_AND_WORD = re.compile(r"\s*\d\S*\s+\w")
# A word that starts with a digit, or a comma as people write it.
_SIGN_OF_DATA = re.compile(r"\b\d|, ")


class Header(NamedTuple):
    """The greater is the likelier."""

    known_names: int
    rows_as_wide: int
    is_tidy: bool
    filled_cells: int
    position: int


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The row with most of the wanted names, or with none wanted, most of the obvious ones. None if all are empty."""
    keys = frozenset(name_key(name) for name in wanted if not name.isdecimal())
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    headers: list[Header] = []
    for position, row in enumerate(rows):
        # A cell that says "Town" is no header if the rows above it are as full as its own.
        is_below_titles = max(filled[:position], default=0) < max(filled[position], 2)
        if filled[position] and (keys or is_below_titles or _outranks_full_titles(row, rows[:position])):
            known = len(keys.intersection(map(name_key, row))) if keys else len(_known(row))
            is_first_known = known and not any(header.known_names for header in headers)
            is_tidy = not looks_like_address(row)
            if not headers or is_first_known or ((known or is_below_titles) and is_tidy):
                headers.append(Header(known, widths[len(row)], is_tidy, filled[position], position))
    return max(headers, key=lambda header: header[:-1], default=None)


def looks_like_address(row: Sequence[str]) -> bool:
    """People put a space after the commas of an address, and programs put none after those of a header."""
    return any(cell[:1].isdigit() or cell[:1].isspace() for cell in row)


def is_header_unproven(table: Table, wanted: Sequence[str]) -> bool:
    """Whether a row was taken as the header though neither the user nor its own names say that it is one."""
    if not table.top or not all(name.isdecimal() for name in wanted):
        return False
    known = [meaning for meaning in _known(table.names) if meaning.role != "number"]
    if len(known) > 1 or any(meaning[:2] == ("", "address") for meaning in known):
        return False
    return not known or any(map(_NUMBER_AND_WORD.match, table.names))


def is_header_data(table: Table, wanted: Sequence[str]) -> bool:
    """Whether an unproven header is written as values are, or has a cell that comes again in its column."""
    if not is_header_unproven(table, wanted):
        return False
    if any(map(_SIGN_OF_DATA.search, table.names)):
        return True
    below = islice(table.rows(), MOST_TOP_ROWS)
    pairs = (pair for row in below for pair in zip(table.names, row.cells, strict=False))
    return any(name.strip() and name == cell_text(cell) for name, cell in pairs)


def _known(row: Sequence[str]) -> list[Meaning]:
    return [meaning for meaning in meanings(row).values() if meaning.role not in SHORT_ROLES]


def _outranks_full_titles(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    """A title's commas can make it as full as the header, whose names must then speak for it."""
    if any(map(_NUMBER_AND_WORD.match, row)):
        return False
    known = [meaning for meaning in _known(row) if meaning.role != "number"]
    clear = [meaning for meaning in known if meaning.role not in VAGUE_ROLES]
    if len({meaning.role for meaning in clear}) > 1 or any(meaning[:2] == ("", "address") for meaning in clear):
        return True
    is_below_prose = all(len(title) < 2 or any(cell[:1].isspace() for cell in title) for title in above)
    return bool(known) and is_below_prose and len(row) > 1 and not looks_like_address(row)
