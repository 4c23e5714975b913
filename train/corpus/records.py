"""What flows through a corpus build: addresses in parts, labelled rows, and rejections."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Piece = tuple[str | None, str]
"""A tag, or None for text that takes none, and its text."""
Parts = dict[str, list[Piece]]
"""The pieces of an address, under the names that an order uses."""


@dataclass(slots=True)
class Address:
    """The parts of an address that a source knows. The corpus fills in the rest and writes it out."""

    country: str
    number: str = ""
    street: str = ""
    """The whole street, affixes included."""
    affixes: tuple[str, str] | None = None
    """The street's prefix and suffix, where the source states them."""
    unit: str = ""
    po_box: str = ""
    venue: str = ""
    suburb: str = ""
    town: str = ""
    county: str = ""
    region: str = ""
    postcode: str = ""
    cedex: str = ""
    point: tuple[float, float] | None = None
    """The latitude and longitude of the address or, where the gazetteer gave the town, of that."""


class Row(NamedTuple):
    """A text with its (tag, start, end) spans in code points. `country` is empty where it is unknown."""

    text: str
    spans: list[tuple[str, int, int]]
    country: str = ""
    point: tuple[float, float] | None = None

    @property
    def tags(self) -> list[str]:
        return [tag for tag, _, _ in self.spans]


class Rejected(NamedTuple):
    reason: str


def join_pieces(pieces: Iterable[Piece], country: str) -> Row:
    text, spans = "", []
    for tag, part in pieces:
        if tag and part:
            spans.append((tag, len(text), len(text) + len(part)))
        text += part
    return Row(text, spans, country)


def split_row(row: Row) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for tag, start, end in row.spans:
        pieces += [(None, row.text[position:start]), (tag, row.text[start:end])]
        position = end
    return [*pieces, (None, row.text[position:])]


def thinned(rows: Sequence[Row], most: int) -> Sequence[Row]:
    """At most that many rows, evenly spread, since a shard is in the order of its sources."""
    return rows[:: (len(rows) - 1) // most + 1] if rows else rows
