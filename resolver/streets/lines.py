"""Finds a query's number, street and unit: as the parser tagged them, and then cut in other ways."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from model_store.labels import STREET_TAGS
from resolver.house_numbers import without_repeated_number
from resolver.phrases import Phrase
from resolver.query import Query, joined_parts

_NUMBER, _UNIT = "house_number", "unit"
_LINE_TAGS = frozenset({*STREET_TAGS, _NUMBER, _UNIT, "intersection_a", "venue"})
_LONGEST_LINE = 120
_MOST_NUMBER_WORDS = 4
# "12", "12b", "bis", "1/2" or "s1", but not "5th".
_NUMBER_WORD = re.compile(r"[\d/½-]+(?!(?:st|nd|rd|th)$)[a-z]{0,2}\d*|[a-z]{1,2}\d*|bis|ter|quater", re.IGNORECASE)
_UNIT_AND_NUMBER = re.compile(r"(\w+) ?[-/] ?(\d+\w?)")
_CROSSING = re.compile(r"(.+?) (?:&|and|at|@|et|y|und|/) (.+)", re.IGNORECASE)


class Line(NamedTuple):
    """Absent parts are empty."""

    street: str
    number: str = ""
    unit: str = ""
    crossing: str = ""


def tagged_line(query: Query) -> Line | None:
    parts = joined_parts(query.spans)
    number, unit = parts.get(_NUMBER, ""), parts.get(_UNIT, "")
    if "intersection_a" in parts and not (number and "street" in parts):
        line = Line(parts["intersection_a"], crossing=parts.get("intersection_b", ""))
    else:
        line = Line(without_repeated_number(parts.get("street", ""), number), number, unit)
    return line if 0 < len(line.street + line.crossing) <= _LONGEST_LINE else None


def recut_lines(query: Query, tagged: Line | None, town: Phrase | None) -> list[Line]:
    """For when the parser drew the bounds wrongly: other cuts of the words between the line's start and its town."""
    lines = list(_cuts(_line_text(query, town), tagged.unit if tagged else ""))
    if tagged and (both := _UNIT_AND_NUMBER.fullmatch(tagged.number)):
        lines.append(Line(tagged.street, number=both[2], unit=both[1]))
    return [line for line in dict.fromkeys(lines) if line != tagged]


def _line_text(query: Query, town: Phrase | None) -> str:
    spans = [span for span in query.spans if span.tag in _LINE_TAGS]
    if not spans:
        return ""
    start = next((span for span in spans if span.tag not in ("venue", _UNIT) or span.text[0].isdigit()), spans[0]).start
    ends = [span.start for span in query.spans if span.tag == "postcode"] + ([town.start] if town else [])
    text = query.text[start : min((end for end in ends if end > start), default=None)]
    return text if len(text) <= _LONGEST_LINE else ""


def _cuts(text: str, unit: str) -> Iterator[Line]:
    if crossing := _CROSSING.fullmatch(text.strip(" ,")):
        yield Line(crossing[1], crossing=crossing[2])
    pieces = text.split(",")
    # A comma may stand between the number and the street.
    for piece in pieces[0], " ".join(pieces[:2]):
        for own_unit in dict.fromkeys((unit if unit in piece else "", "")):
            words = (piece.replace(own_unit, " ") if own_unit else piece).split()
            for count in range(1, min(len(words), _MOST_NUMBER_WORDS + 1)):
                for number, street in (words[:count], words[count:]), (words[-count:], words[:-count]):
                    if number[0][0].isdigit() and all(map(_NUMBER_WORD.fullmatch, number)):
                        joined = " ".join(number)
                        yield Line(without_repeated_number(" ".join(street), joined), joined, own_unit)
