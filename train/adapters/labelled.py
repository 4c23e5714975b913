"""Reads rows that already carry labels: users' JSON lines, and the XML of the usaddress project."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from model_store.labels import TAGS
from model_store.text.words import split_with_gaps
from resolver.sources.tables import open_text, read_json_lines
from train.corpus.records import Piece, Rejected, Row, join_pieces
from train.errors import TrainingError

_USADDRESS_TAGS: dict[str, str | None] = {
    "AddressNumber": "house_number",
    "StreetNamePreDirectional": "street_prefix",
    "StreetNamePost": "street_suffix",
    "StreetName": "street",
    "Occupancy": "unit",
    "Subaddress": "unit",
    "USPSBox": "po_box",
    "BuildingName": "venue",
    "LandmarkName": "venue",
    "PlaceName": "locality",
    "StateName": "region",
    "ZipCode": "postcode",
    "CountryName": "country",
    "NotAddress": None,
}


class _Fault(Exception):
    """Why a row is rejected."""


def read_labelled(path: Path, country: str) -> Iterator[Row | Rejected]:
    """Rows with `text` and either `spans`, as `/parse` answers them, or `components`, from tag to text."""
    for row in read_json_lines(path):
        try:
            yield _labelled_row(row, country)
        except _Fault as fault:
            yield Rejected(str(fault))


def read_usaddress(path: Path) -> Iterator[Row | Rejected]:
    with open_text(path) as file:
        try:
            strings = ElementTree.parse(file).getroot()
        except ElementTree.ParseError as error:
            raise TrainingError(f"{path} is not valid XML: {error}.") from error
    for string in strings:
        pieces: list[Piece] = []
        for word in string:
            # A recipient may be a person or a business, and the streets of a corner are not told apart.
            label = next((label for label in _USADDRESS_TAGS if word.tag.startswith(label)), None)
            if label is None:
                yield Rejected("a label has no single tag here")
                break
            tag, text = _USADDRESS_TAGS[label], word.text or ""
            if pieces and pieces[-1][0] == tag:
                pieces[-1] = (tag, f"{pieces[-1][1]} {text}")
            else:
                pieces += [(None, " " if pieces else ""), (tag, text)]
        else:
            trimmed = [((tag, text.rstrip(",;")), (None, text[len(text.rstrip(",;")) :])) for tag, text in pieces]
            yield join_pieces((piece for pair in trimmed for piece in pair), "US")


def _labelled_row(row: dict[str, Any] | None, country: str) -> Row:
    if row is None:
        raise _Fault("not a JSON object")
    text = row.get("text")
    if not isinstance(text, str) or not text.strip():
        raise _Fault("no text")
    edges = set(accumulate(map(len, split_with_gaps(text)), initial=0))
    if isinstance(row.get("spans"), list):
        spans = [_stated_span(span, text) for span in row["spans"]]
    elif isinstance(row.get("components"), dict):
        spans = _locate(row["components"], text, edges)
    else:
        raise _Fault("neither spans nor components")
    spans.sort(key=lambda span: span[1])
    position = 0
    for tag, start, end in spans:
        if tag not in TAGS:
            raise _Fault(f"unknown tag {tag}")
        if start < position:
            raise _Fault("spans overlap")
        if start not in edges or end not in edges:
            raise _Fault("a span cuts a word")
        position = end
    return Row(text, spans, str(row.get("country_code") or row.get("country") or country).upper())


def _stated_span(span: Any, text: str) -> tuple[str, int, int]:
    match span:
        case {"tag": str(tag), "start": int(start), "end": int(end)} if 0 <= start < end <= len(text):
            if span.get("text", text[start:end]) != text[start:end]:
                raise _Fault("a span's offsets miss its text")
            return tag.lower(), start, end
    raise _Fault("a span lacks a tag, or a start and an end inside the text")


def _locate(components: dict[str, Any], text: str, edges: set[int]) -> list[tuple[str, int, int]]:
    """Long values are placed first, so that the "5" of a number is not taken from "5 Ways Road"."""
    spans: list[tuple[str, int, int]] = []
    values = {tag.lower(): str(value).strip() for tag, value in components.items() if value not in (None, "")}
    for tag, value in sorted(values.items(), key=lambda item: -len(item[1])):
        free = [
            match.span()
            for match in re.finditer(re.escape(value), text, re.IGNORECASE)
            if set(match.span()) <= edges
            and all(match.end() <= start or end <= match.start() for _, start, end in spans)
        ]
        if not free:
            raise _Fault("a component is not in the text as whole words")
        # Equal values ("New York, New York") are taken in the order of their components.
        unplaced = sum(other.lower() == value.lower() for other in values.values())
        unplaced -= sum(text[start:end].lower() == value.lower() for _, start, end in spans)
        if len(free) > unplaced:
            raise _Fault("a component is in the text twice: give spans")
        spans.append((tag, *free[0]))
    return spans
