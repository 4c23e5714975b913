"""Turns a row's cells into an item for `parse` or `geocode`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from resolver.territories import with_territories
from service.countries import find_country
from service.files.columns import Layout
from service.files.results import Task
from service.files.table import Row, cell_text
from service.limits import MAX_TEXT_LENGTH
from service.structured import FIELD_NAMES, is_blank

Item = dict[str, Any]
Question = Item | str | None
"""What to ask about a row; or why nothing can be asked; or None for an empty row, which stays empty."""

EMPTY = "The address is empty."

_JOINT = ", "
_HOUSE_NUMBER = re.compile(r"\d{1,6}(?:[ -/]?\w{1,3})?")


class UnusableCell(str):
    """A cell whose text is not its value, such as a formula that was never calculated."""

    reason = "A cell of the address has a formula with no stored value. Open the file in a spreadsheet and save it."


class Questions:
    def __init__(self, layout: Layout, task: Task) -> None:
        self._layout = layout
        self._positions = [index for positions in layout.values() for index in positions]
        self._is_geocoding = task.operation == "geocode"
        self._may_filter = self._is_geocoding and "country" not in task.options

    def __call__(self, row: Row) -> Question:
        if row.fault:
            return row.fault
        cells = row.cells
        for index in self._positions:
            if index < len(cells) and type(cells[index]) is UnusableCell:
                return UnusableCell.reason
        parts = {part: text for part, positions in self._layout.items() if (text := _joined(cells, positions))}
        if not parts:
            return EMPTY
        if (length := sum(map(len, parts.values()))) > MAX_TEXT_LENGTH:
            return f"The address is too long: it has {length} characters, and may have {MAX_TEXT_LENGTH}."
        return parts if len(parts) == 1 and "text" in parts else self._item(parts)

    def _item(self, parts: dict[str, str]) -> Item:
        text = parts.pop("text", "")
        if line := _JOINT.join(filter(None, (parts.pop("street", ""), text, parts.pop("unit", "")))):
            parts["street"] = line
        is_whole = bool(text) and _is_whole(text, parts)
        if self._is_geocoding and not is_whole:
            return parts
        item: Item = {}
        if country := find_country(parts.get("country_name", "")):
            code, parts["country_name"] = country
            item["country_hint"] = code
            if self._may_filter:
                item["country"] = _country_filter(code)
                del parts["country_name"]
        others = (
            parts[name] for name in FIELD_NAMES[1:] if name in parts and not (is_whole and _has(text, parts[name]))
        )
        return item | {"text": _JOINT.join(filter(None, (line, *others)))}


def address_text(cell: Any) -> str:
    """Empty for a placeholder such as NULL."""
    if type(cell) is not str:
        if isinstance(cell, dict | list):
            return _JOINT.join(filter(None, map(address_text, cell.values() if isinstance(cell, dict) else cell)))
        # A column of postcodes with a gap in it is often stored as floats.
        cell = cell_text(int(cell) if type(cell) is float and cell.is_integer() else cell)
    if not cell.isprintable():
        cell = _JOINT.join(filter(None, (" ".join(line.split()).rstrip(",") for line in cell.splitlines())))
    return "" if is_blank(cell) else cell.strip()


def is_empty(row: Row) -> bool:
    return not row.fault and not any(cell_text(cell).strip() for cell in row.cells)


def _joined(cells: Sequence[Any], positions: list[int]) -> str:
    """With commas, but a house number is not cut off from its street."""
    if len(positions) == 1:
        return address_text(cells[positions[0]]) if positions[0] < len(cells) else ""
    texts = [text for index in positions if index < len(cells) and (text := address_text(cells[index]))]
    if len(texts) > 1 and (_HOUSE_NUMBER.fullmatch(texts[0]) or _HOUSE_NUMBER.fullmatch(texts[1])):
        texts[:2] = [" ".join(texts[:2])]
    return _JOINT.join(texts)


def _is_whole(text: str, parts: dict[str, str]) -> bool:
    """A text is only the street line if the town has a cell of its own, and is not in the text too."""
    town = parts.get("locality", "").casefold()
    if not town or town in map(str.strip, text.casefold().split(",")[1:]):
        return True
    return _has(text, town) and _has(text, parts.get("postcode"))


def _has(text: str, part: str | None) -> bool:
    """Whether the part is in the text as whole words, after its start, where a house number may equal it."""
    return part is not None and f" {part.casefold()} " in f"{text.casefold().replace(',', ' ')} "


@cache
def _country_filter(code: str) -> str:
    return ",".join(sorted(with_territories({code})))
