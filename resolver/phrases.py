"""Picks the stretches of a query that may name a place."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from model_store.labels import Span
from model_store.text.folding import fold_words
from resolver.keys import name_key, words_key
from resolver.query import Query

MAX_TAGGED_PHRASES = 8
MAX_LOOSE_PHRASES = 48
_MAX_NAME_WORDS = 6
_MAX_SPAN_WORDS = 16
_SURE = 0.99


class Role(IntEnum):
    """What the parser took a phrase for. Places run from fine to coarse."""

    SUBURB = 0
    TOWN = 1
    REGION = 2
    COUNTRY = 3
    OTHER = 4


PLACE_ROLES = {
    "dependent_locality": Role.SUBURB,
    "district": Role.SUBURB,
    "locality": Role.TOWN,
    "municipality": Role.TOWN,
    "subregion": Role.REGION,
    "region": Role.REGION,
    "prefecture": Role.REGION,
    "country": Role.COUNTRY,
}
_UNTAGGED = "untagged"
# "Apt" and "Piano" are towns too, so these need as much support as a street's words do.
_FIXED_PHRASES = ("unit", "po_box")
_MAY_HIDE_A_PLACE = frozenset(
    {"venue", "building_name", "street", "street_suffix", "unit", "po_box", "cedex", "postcode", _UNTAGGED}
)


class Phrase(NamedTuple):
    """Some words of the text. `start` and `end` are only exact enough to show which phrases overlap."""

    key: str
    role: Role
    start: int
    end: int
    left_over: float = 0.0
    leads: bool = True
    in_street: bool = False
    edits: int = 0
    is_start_edited: bool = False
    span_doubt: float = 0.0

    @property
    def is_doubtful(self) -> bool:
        return self.role is Role.OTHER or self.left_over > 0 or self.edits > 0

    def overlaps(self, other: "Phrase") -> bool:
        return self.start < other.end and other.start < self.end


def tagged_phrases(query: Query) -> list[Phrase]:
    """The spans that the parser tagged as places, each read whole."""
    spans = [span for span in query.spans if span.tag in PLACE_ROLES][-MAX_TAGGED_PHRASES:]
    return [
        Phrase(key, PLACE_ROLES[span.tag], span.start, span.end, span_doubt=1 - span.confidence)
        for span in spans
        if (key := name_key(span.text))
    ]


def partial_phrases(query: Query) -> list[Phrase]:
    """Parts of the spans that the parser tagged as places: "Chemnitz" of "Chemnitz Sachs"."""
    spans = [span for span in reversed(query.spans) if span.tag in PLACE_ROLES]
    parts = (part for span in spans for part in _parts(span, PLACE_ROLES[span.tag]) if part.left_over)
    return list(islice(parts, MAX_LOOSE_PHRASES))


def loose_phrases(query: Query, limit: int) -> list[Phrase]:
    """Other readings, for when the parser slipped: spans joined, and words tagged otherwise."""
    return [] if query.is_structured else list(islice(_loose_phrases(query), limit))


def _loose_phrases(query: Query) -> Iterator[Phrase]:
    # Places tend to come last, so a long text loses its first words.
    spans = _with_untagged(query)[::-1]
    for second, first in pairwise(spans):
        yield from _joined(query.text, first, second)
    has_number, names_a_town = "house_number" in query.tags, "locality" in query.tags
    for span in spans:
        if span.tag in _MAY_HIDE_A_PLACE and not (names_a_town and _is_surely_no_place(span)):
            is_street = span.tag.startswith("street")
            for key, role, start, end, left_over, leads, *_ in _parts(span, Role.OTHER):
                in_street = is_street and (has_number or left_over > 0 or len(spans) > 1)
                yield Phrase(key, role, start, end, left_over, leads, in_street or span.tag in _FIXED_PHRASES)


def _is_surely_no_place(span: Span) -> bool:
    return span.confidence >= _SURE and span.tag not in (_UNTAGGED, "venue")


def _with_untagged(query: Query) -> list[Span]:
    spans, position = [], 0
    for span in [*query.spans, Span(_UNTAGGED, "", len(query.text), len(query.text))]:
        gap = query.text[position : span.start]
        if any(map(str.isalpha, gap)):
            spans.append(Span(_UNTAGGED, gap, position, span.start))
        spans.append(span)
        position = span.end
    return spans[:-1]


def _joined(text: str, first: Span, second: Span) -> Iterator[Phrase]:
    """A name that the parser cut in two: "Port" and "Washington", or "Oak Park" and "Heights"."""
    whole = text[first.start : second.end]
    if "," in whole or any(map(str.isdigit, whole)):
        return
    if first.tag in PLACE_ROLES or second.tag in PLACE_ROLES:
        yield Phrase(name_key(whole), Role.TOWN, first.start, second.end)
    elif not text[: first.start].strip() and not text[second.end :].strip():
        yield Phrase(name_key(whole), Role.OTHER, first.start, second.end)


def _parts(span: Span, role: Role) -> Iterator[Phrase]:
    """Runs of a span's words: those at either end first, the longest first."""
    words = [word for word in fold_words(span.text) if not word.isdigit() or role is not Role.OTHER]
    words = words[-_MAX_SPAN_WORDS:]
    letters = _letters(words)
    for first, last in _runs(len(words)):
        key = words_key(words[first:last])
        if len(key) > 1 and not key.isdigit():
            left_over = 1 - _letters(words[first:last]) / letters
            end = span.end if last == len(words) else span.start + last
            yield Phrase(key, role, span.start + first, end, left_over, leads=first == 0)


@cache
def _runs(count: int) -> list[tuple[int, int]]:
    lengths = range(min(count, _MAX_NAME_WORDS), 0, -1)
    at_ends = [run for length in lengths for run in dict.fromkeys([(0, length), (count - length, count)])]
    return at_ends + [(first, first + length) for length in lengths for first in range(1, count - length)]


def _letters(words: Sequence[str]) -> int:
    return sum(map(len, words))
