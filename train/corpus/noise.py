"""The ways in which typing and exporting change an address: case, typos, umlauts and lost spaces."""

import re
from collections.abc import Callable
from random import Random

from train.corpus.layout import weighted
from train.corpus.records import Piece

_CASES: dict[Callable[[str], str], int] = {str: 46, str.lower: 36, str.upper: 13, str.title: 5}
_NAMED_TAGS = {"street", "street_suffix", "locality", "dependent_locality", "region", "country", "venue"}
_KEPT_CASE_TAGS = {"postcode", "house_number", "unit", "po_box", "cedex", None}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ø": "oe", "å": "aa"})
_WORD = re.compile(r"(?<!\d)[^\W\d]+")

_RECASE_SHARE = 0.85
_SHOUTED_PART_SHARE = 0.05
_UMLAUT_SHARE = 0.06
_TYPO_SHARE = 0.015
_LOST_HYPHEN_SHARE = 0.12
_LOST_SPACE_SHARE = 0.012
_FULL_STOP_SHARE = 0.015
_SHORTEST_TYPO_WORD = 5
_LONGEST_CODE = 3


def roughen(pieces: list[Piece], random: Random) -> list[Piece]:
    case = weighted(_CASES, random)
    plain_umlauts = random.random() < _UMLAUT_SHARE
    rough: list[Piece] = []
    for index, (tag, text) in enumerate(pieces):
        if tag not in _KEPT_CASE_TAGS:
            text = _vary_name(text, tag, random)
        elif text == " " and _may_touch(pieces, index) and random.random() < _LOST_SPACE_SHARE:
            text = ""
        rough.append((tag, case(text.translate(_UMLAUTS) if plain_umlauts else text)))
    if random.random() < _FULL_STOP_SHARE and rough[-1][1][-1:].isalnum() and rough[-1][0] != "street_suffix":
        rough.append((None, "."))
    return rough


def _vary_name(text: str, tag: str | None, random: Random) -> str:
    # Registers that shout would otherwise give their parts away by case.
    if len(text) > _LONGEST_CODE and text.isupper() and random.random() < _RECASE_SHARE:
        text = _WORD.sub(lambda word: word[0].title(), text.lower())
    elif random.random() < _SHOUTED_PART_SHARE:
        text = text.upper()
    if "-" in text and random.random() < _LOST_HYPHEN_SHARE:
        text = " ".join(text.replace("-", " ").split())
    if tag in _NAMED_TAGS and len(text) >= _SHORTEST_TYPO_WORD and random.random() < _TYPO_SHARE:
        text = mistype(text, random)
    return text


def mistype(text: str, random: Random) -> str:
    """Drops, doubles or changes a letter, or swaps two. The text has at least four."""
    at = random.randrange(1, len(text) - 2)
    slip = random.choice(("", text[at] * 2, random.choice(text), text[at + 1] + text[at]))
    return text[:at] + slip + text[at + 1 + (slip == text[at + 1] + text[at]) :]


def splice(name: str, other: str) -> str:
    """A name that looks real but that no gazetteer has."""
    return name[: len(name) // 2 + 1] + other[len(other) // 2 :].lower()


def _may_touch(pieces: list[Piece], index: int) -> bool:
    """Whether the neighbours stay apart as words without the space between them."""
    if not 0 < index < len(pieces) - 1:
        return False
    before, after = pieces[index - 1][1][-1:], pieces[index + 1][1][:1]
    return before.isdigit() != after.isdigit()
