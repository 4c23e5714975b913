"""Finds what may be postcodes in raw text, by shape alone. A gazetteer says which of them exist."""

import re
from typing import NamedTuple

from model_store.text.folding import fold


class PostcodeMention(NamedTuple):
    """A stretch of text and one key to look it up by.

    A partial key is a wider area than the text names (the outward part of a full code), and only in `countries`.
    """

    start: int
    end: int
    key: str
    countries: frozenset[str] | None = None

    @property
    def is_partial(self) -> bool:
        return self.countries is not None


def _shape(pattern: str) -> re.Pattern[str]:
    """Matches may overlap, and never cut a run of digits or letters."""
    edge = r"(?!(?<=[0-9])[0-9]|(?<=[^\W\d_])[A-Z]|(?<=[A-Z])[^\W\d_])"
    return re.compile(rf"(?=[0-9A-Z]){edge}(?=({pattern}){edge})")


_GAP = "[ -]{0,2}"
_OUTWARD = "[A-Z]{1,2}[0-9][A-Z0-9]?"
_WHOLE_CODES = (
    _shape("[0-9]{3,8}"),
    _shape("[0-9]{2,5}(?:[ .-]| - )[0-9]{2,4}"),
    _shape(rf"(?<![A-Z0-9]){_OUTWARD}(?![A-Z0-9])"),
)
# Codes whose first part, the inner group, names an area of its own.
_TWO_PART_CODES = (
    (_shape(f"({_OUTWARD}){_GAP}[0-9][A-Z]{{2}}"), frozenset({"GB", "GG", "IM", "JE"})),
    (_shape(f"([A-Z][0-9][A-Z]){_GAP}[0-9][A-Z][0-9]"), frozenset({"CA"})),
    (_shape(f"([A-Z][0-9][0-9W]){_GAP}[A-Z][A-Z0-9]{{3}}"), frozenset({"IE"})),
    (_shape(f"([0-9]{{4}}){_GAP}[A-Z]{{2}}"), frozenset({"NL"})),
    (_shape(f"([0-9]{{5}}){_GAP}[0-9]{{4}}"), frozenset({"US", "AS", "GU", "MP", "PR", "VI"})),
    (_shape("[A-Z]([0-9]{4})[A-Z]{3}"), frozenset({"AR"})),
    (_shape(f"([A-Z]{{3}}){_GAP}[0-9]{{4}}"), frozenset({"MT"})),
)
_DIGIT = re.compile(r"\d")
_TO_PLAIN = re.compile(r"[^\S ]|[^\D0-9]|[Ａ-Ｚａ-ｚ‐-―−－ーｰ]")
_LOWER_CASE = re.compile("[a-z]+")
# Not part of the code: a country's prefix ("L-4987", "LV-1050") and what follows a French one ("75008 CEDEX 08").
_DECORATION = re.compile("^[A-Z]{1,2}(?:-|(?= ?[0-9]{4})|(?<=AD))(?= ?[0-9]{3})|(?<=[0-9]{5}) [A-Z].*")
_NOT_KEY = re.compile("[^A-Z0-9]")


def postcode_key(code: str) -> str:
    """The key of a code as a source writes it: "452 20" is "45220" and "L-4987" is "4987"."""
    if code.isascii() and code.isdigit():
        return code
    return _NOT_KEY.sub("", _DECORATION.sub("", _plain(code)))


def find_postcodes(text: str) -> list[PostcodeMention]:
    """Every reading of every stretch shaped like a postcode. Mentions may overlap."""
    if not _DIGIT.search(text):
        return []
    plain = _plain(text)
    mentions = [_whole(found) for shape in _WHOLE_CODES for found in shape.finditer(plain)]
    for shape, countries in _TWO_PART_CODES:
        for found in shape.finditer(plain):
            mentions += [_whole(found), PostcodeMention(*found.span(1), found[2], countries)]
    return mentions


def _whole(found: re.Match[str]) -> PostcodeMention:
    return PostcodeMention(*found.span(1), _NOT_KEY.sub("", found[1]))


def _plain(text: str) -> str:
    """The text with ASCII digits, capitals, spaces and hyphens, and every character in its place."""
    if text.isascii() and text.isprintable():
        return text.upper()
    return _LOWER_CASE.sub(lambda run: run[0].upper(), _TO_PLAIN.sub(_plain_character, text))


def _plain_character(found: re.Match[str]) -> str:
    character = found[0]
    if character.isspace():
        return " "
    folded = fold(character)
    return folded if folded.isascii() and folded.isalnum() else "-"
