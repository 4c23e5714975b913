"""Finds what may be postcodes in raw text, by shape alone. A gazetteer says which of them exist."""

import re
from operator import itemgetter
from string import ascii_uppercase, digits
from typing import NamedTuple

from model_store.text.folding import fold
from model_store.text.memo import Memo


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


_Reading = tuple[int, int, int, slice, frozenset[str] | None]
"""A mention within a stretch: its shape's rank, its start and end, where its key is, and its countries."""

_GAP = "[ -]{0,2}"
_OUTWARD = "[A-Z]{1,2}[0-9][A-Z0-9]?"
# Where a code's first part names an area of its own, it is a group, and the countries in which it does follow.
_SHAPES = (
    ("[0-9]{3,8}", ""),
    ("[0-9]{2,5}(?:[ .-]| - )[0-9]{2,4}", ""),
    (rf"(?<![A-Z0-9]){_OUTWARD}(?![A-Z0-9])", ""),
    (f"({_OUTWARD}){_GAP}[0-9][A-Z]{{2}}", "GB GG IM JE"),
    (f"([A-Z][0-9][A-Z]){_GAP}[0-9][A-Z][0-9]", "CA"),
    (f"([A-Z][0-9][0-9W]){_GAP}[A-Z][A-Z0-9]{{3}}", "IE"),
    (f"([0-9]{{4}}){_GAP}[A-Z]{{2}}", "NL"),
    (f"([0-9]{{5}}){_GAP}[0-9]{{4}}", "US AS GU MP PR VI"),
    ("[A-Z]([0-9]{4})[A-Z]{3}", "AR"),
    (f"([A-Z]{{3}}){_GAP}[0-9]{{4}}", "MT"),
)
_LETTER = r"[^\W\d_]"
# Matches may overlap, and never cut a run of digits or letters.
_EDGE = f"(?!(?<=[0-9])[0-9]|(?<={_LETTER})[A-Z]|(?<=[A-Z]){_LETTER})"
_CODES = [(re.compile(f"{_EDGE}(?=({shape}){_EDGE})"), frozenset(countries.split())) for shape, countries in _SHAPES]

# A number with all around it that a code could hold: other numbers, short words, and any word that touches its end.
_STRETCH = re.compile(
    f"(?:[A-Z](?<!{_LETTER}.)[A-Z]{{0,2}}+{_GAP}+[0-9]|[0-9])"
    f"(?:[ .-]{{0,3}}(?:[0-9]+|[A-Z]{{1,4}}(?!{_LETTER})))*(?:[A-Z]{_LETTER}*)?"
)
# A stretch's outline keeps only what the shapes tell apart: "NW1 6XE" is "AW0 0AA". Few outlines are common.
_OUTLINE = str.maketrans(dict.fromkeys(digits, "0") | dict.fromkeys(ascii_uppercase, "A") | {"W": "W"})
_TO_PLAIN = re.compile(r"[^\S ]|[^\D0-9]|[Ａ-Ｚａ-ｚ‐-―−－ーｰ]")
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
    found = []
    for stretch in _STRETCH.finditer(_plain(text)):
        written, offset = stretch[0], stretch.start()
        for rank, start, end, key_part, countries in _readings[written.translate(_OUTLINE)]:
            key = written[key_part]
            mention = (offset + start, offset + end, key if key.isalnum() else _NOT_KEY.sub("", key), countries)
            found.append((rank, mention))
    found.sort(key=itemgetter(0))
    return [PostcodeMention(*mention) for _, mention in found]


def _read_outline(outline: str) -> list[_Reading]:
    readings: list[_Reading] = []
    for rank, (shape, countries) in enumerate(_CODES):
        for code in shape.finditer(outline):
            readings.append((rank, *code.span(1), slice(*code.span(1)), None))
            if countries:
                readings.append((rank, *code.span(1), slice(*code.span(2)), countries))
    return readings


_readings = Memo(_read_outline)


def _plain(text: str) -> str:
    """The text with ASCII digits, capitals, spaces and hyphens, and every character in its place."""
    if not (text.isascii() and text.isprintable()):
        text = _TO_PLAIN.sub(_plain_character, text)
    # Bytes change the case of ASCII letters alone, so "ß" stays one character.
    return text.encode(errors="surrogatepass").upper().decode(errors="surrogatepass")


def _plain_character(found: re.Match[str]) -> str:
    character = found[0]
    if character.isspace():
        return " "
    folded = fold(character)
    return folded if folded.isascii() and folded.isalnum() else "-"
