"""A file as rows of cells, whatever its format."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from itertools import count, islice
from typing import Any, NamedTuple, Protocol

from service.errors import InvalidRequest
from service.files.formats import InputFormat

# A spreadsheet's own limit.
MAX_COLUMNS = 16_384


class Row(NamedTuple):
    cells: Sequence[Any]
    """It may have fewer than the table has columns."""
    original: Any = None
    """The row as its format had it, which a writer of that format passes on untouched."""
    fault: str | None = None
    """Why the row could not be read."""


Result = Sequence[Any]
"""The cells that are added to a row."""


@dataclass
class Table:
    format: InputFormat
    names: list[str]
    rows: Callable[[], Iterator[Row]]
    """Each call starts at the first row below the header."""
    top: list[Row] = field(default_factory=list)
    """Any title rows, then the header."""
    origin: Any = None
    """What a writer of the same format needs in order to keep the file's style."""
    row_count: int | None = None
    types: list[set[type]] = field(default_factory=list)
    """Those of each column's values, after a survey that asked for them."""

    def survey(self, most_rows: int | None = None, with_types: bool = False) -> None:
        """Reads the rows once, to count them, to find the widest and to meet any fault before the work starts."""
        total = 0
        for cells, _, _ in islice(self.rows(), most_rows):
            total += 1
            if len(cells) > len(self.names):
                check_width(len(cells))
                self.names += [""] * (len(cells) - len(self.names))
            if with_types:
                self.types += [set() for _ in range(len(cells) - len(self.types))]
                for seen, cell in zip(self.types, cells, strict=False):
                    seen.add(_exact_type(cell))
        self.row_count = None if total == most_rows else total


class Writer(Protocol):
    def write(self, rows: Sequence[Row], results: Sequence[Result]) -> None: ...

    def finish(self) -> None: ...


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise InvalidRequest(f"The input has more than {MAX_COLUMNS:,} columns.")


def is_exact_number(value: object) -> bool:
    """Whether it survives as a spreadsheet's number, which keeps 15 digits."""
    return type(value) is float or (type(value) is int and abs(value) < 10**15)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool | dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    return value.hex() if isinstance(value, bytes) else str(value)


def unique_names(names: Sequence[str]) -> list[str]:
    """For formats that have no nameless column, and no name twice."""
    taken, unique = set(names), dict[str, None]()
    for position, name in enumerate(names, 1):
        if not name or name in unique:
            others = (f"{name or 'column'}_{number}" for number in count(position))
            name = next(other for other in others if other not in taken)
            taken.add(name)
        unique[name] = None
    return list(unique)


def _exact_type(value: object) -> type:
    return str if type(value) is int and not is_exact_number(value) else type(value)
