"""Reads house numbers and units, so that their spellings compare equal."""

import re
from functools import lru_cache
from typing import NamedTuple

from model_store.text.folding import fold_words

NO_VALUE = -1

_CACHE_ENTRIES = 8192
_MOST_DIGITS = 9
_FRACTIONS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
_NUMBER_WORD = re.compile(r"^(?:n[or]?|num(?:ero|ber)?|hausnummer|д|дом)[\s.°º]+(?=\d)|^n[or]\B", re.IGNORECASE)
_RANGE = re.compile(r"(\d{1,9}) ?[-–/&] ?(\d{1,9})")
_LONGEST_RANGE = 40
# French registers write the Latin endings as letters, or in full.
_LATIN_ENDINGS = {"bis": "b", "ter": "t", "quater": "q"}
# Words that only say that a unit follows. "Floor" and "Building" say more, so they stay.
_UNIT_WORDS = frozenset(
    """apt apartment appartement appt app apto unit u suite ste flat no nr n number room rm wohnung whg logement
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
    last: int
    """The other end of a range such as "12-16", and otherwise the value."""


@lru_cache(_CACHE_ENTRIES)
def read_number(text: str) -> HouseNumber:
    words = [_without_zeros(word) for word in fold_words(_NUMBER_WORD.sub("", text.translate(_FRACTIONS)))]
    value = int(words[0]) if words and words[0].isdecimal() and len(words[0]) <= _MOST_DIGITS else NO_VALUE
    ends = _RANGE.fullmatch(text)
    last = int(ends[2]) if ends and 0 < int(ends[2]) - value <= _LONGEST_RANGE else value
    return HouseNumber(value, " ".join(words), " ".join([_LATIN_ENDINGS.get(word, word) for word in words]), last)


@lru_cache(_CACHE_ENTRIES)
def unit_key(text: str) -> str:
    """The same for "Apt. 4B", "#4-b" and "Unit 4 B", and for "3rd Floor" and "Fl 3"."""
    words = [_UNIT_SPELLINGS.get(word, _without_zeros(word)) for word in fold_words(_ORDINAL_ENDING.sub("", text))]
    # The last word is the unit's own name, even if it is "U" or "N".
    named = [word for word in words[:-1] if word not in _UNIT_WORDS or (len(word) == 1 and word != words[0])]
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
