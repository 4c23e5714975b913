"""Reads house numbers and units, so that their spellings compare equal."""

import re
from functools import lru_cache
from typing import NamedTuple

from model_store.text.folding import fold_words

NO_VALUE = -1

_CACHE_ENTRIES = 8192
_FRACTIONS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
_NUMBER_WORD = re.compile(r"^(?:n ?[°º.]|(?:n[or]|num(?:ero|ber)?|hausnummer|д|дом)\.?) ?(?=\d)", re.IGNORECASE)
_FIRST_TEN = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
_IN_WORDS = {word: str(value) for value, word in enumerate(_FIRST_TEN, 1)}
_FIRST_NUMBER = re.compile(r"[0-9]{1,9}(?![0-9])")
_SLASH = re.compile(r"(?<=\d) ?/ ?(?=\d)")
_HYPHENATED = re.compile(r"[0-9]{1,9} ?[-–] ?([0-9]{1,9})")
_PLAIN = re.compile(r"[\d/½ -]+(?:[a-z]|bis|ter|quater)?", re.IGNORECASE)
_DIRECTION_LAST = re.compile(r"\s[NSEW]\.?$", re.IGNORECASE)
_LONGEST_RANGE = 40
# French registers write the Latin endings as letters, or in full.
_LATIN_ENDINGS = {"bis": "b", "ter": "t", "quater": "q"}
# Words that only say that a unit follows. "Floor" and "Building" say more, so they stay.
_UNIT_WORDS = frozenset(
    """apt apartment appartement appt app apto unit suite ste flat no nr number room rm wohnung whg logement
    interno int bus bte boite""".split()  # noqa: SIM905
)
_UNIT_SPELLINGS = {
    "fl": "floor", "flr": "floor", "level": "floor", "lvl": "floor", "etage": "floor", "bldg": "building",
    "bat": "building", "batiment": "building", "bsmt": "basement", "spc": "space", "trlr": "trailer", "esc": "escalier",
    "dept": "department", "ofc": "office", "uppr": "upper", "lowr": "lower", "frnt": "front", "ph": "penthouse",
    "first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5",
}  # fmt: skip
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|[eè]me)\b", re.IGNORECASE)
_FLOOR_LAST = re.compile(r"(?<!\w)(\d+) floor(?! \d)")


class HouseNumber(NamedTuple):
    """Of "12 Bis": the value 12, the key "12 bis", and the loose key "12 b"."""

    value: int
    key: str
    loose_key: str
    second: int
    """The number after a hyphen, or `NO_VALUE`. It ends "12-16", but in Queens "31-45" is house 45 of block 31."""

    @property
    def last(self) -> int:
        """The other end, if this may be a range, and otherwise the value."""
        steps = self.second - self.value
        return self.second if steps == 1 or (0 < steps <= _LONGEST_RANGE and steps % 2 == 0) else self.value


@lru_cache(_CACHE_ENTRIES)
def read_number(text: str) -> HouseNumber:
    pieces = _SLASH.split(_NUMBER_WORD.sub("", text.translate(_FRACTIONS)))
    key = "/".join(
        " ".join(_IN_WORDS.get(word) or _without_zeros(word) for word in fold_words(piece)) for piece in pieces
    )
    first = _FIRST_NUMBER.match(key)
    loose_key = " ".join([_LATIN_ENDINGS.get(word, word) for word in key.split()])
    pair = _HYPHENATED.fullmatch(text)
    return HouseNumber(int(first[0]) if first else NO_VALUE, key, loose_key, int(pair[1]) if pair else NO_VALUE)


def ends_in_direction(number: str) -> bool:
    """Whether its last word may be the start of the street instead, as in "12 S"."""
    return bool(_DIRECTION_LAST.search(number))


def is_plain_number(number: str) -> bool:
    """Whether it is a house number even if the street has no such house: "12" or "12 B", but not "12 S" or "12 Mt"."""
    return bool(_PLAIN.fullmatch(number)) and not ends_in_direction(number)


@lru_cache(_CACHE_ENTRIES)
def unit_key(text: str) -> str:
    """The same for "Apt. 4B", "#4-b" and "Unit 4 B", and for "3rd Floor" and "Fl 3"."""
    words = [_UNIT_SPELLINGS.get(word, _without_zeros(word)) for word in fold_words(_ORDINAL_ENDING.sub("", text))]
    named = [word for word in words[:-1] if word not in _UNIT_WORDS]
    return _FLOOR_LAST.sub(r"floor \1", " ".join(named + words[-1:]))


def without_repeated_number(street: str, number: str) -> str:
    """Some registers write the number again before the street: "2 s1" and "2S1 Place du Carrousel"."""
    first, _, rest = street.partition(" ")
    is_repeat = (
        rest and first[:1].isdigit() and not first.isdigit() and read_number(first).key == read_number(number).key
    )
    return rest if is_repeat else street


def _without_zeros(word: str) -> str:
    return (word.lstrip("0") or "0") if word.isdecimal() else word
