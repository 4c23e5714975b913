"""Search keys: one string for all the usual spellings of a name."""

import re
from collections.abc import Sequence

from model_store.text.folding import fold_words

# Gazetteers store these keys. Raise this whenever a name's or a postcode's keys change, and they are indexed again.
KEYS_VERSION = 1

_ABBREVIATIONS = {
    "st": "saint",
    "sankt": "saint",
    "sint": "saint",
    "ste": "sainte",
    "mt": "mount",
    "ft": "fort",
    "hts": "heights",
    "spgs": "springs",
    "twp": "township",
    "n": "north",
    "s": "south",
    "e": "east",
    "w": "west",
}
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_QUALIFIER = re.compile(r"\s*[(/,].*")
_AREA_WORDS = re.compile(
    r"\b(?:county|parish|borough|province|provincia|region|regione|state|estado|prefecture|department|departement"
    r"|district|municipality|voivodeship|oblast|governorate|canton|kanton|landkreis|kreis|kommune?|gemeente)\b"
    r"(?: (?:of|de|di|du|del)\b)?",
    re.IGNORECASE,
)


def words_key(words: Sequence[str]) -> str:
    """The key of folded words. Spaces are dropped, so "La Salle" is "LaSalle"."""
    joined = "".join(words)
    is_initials = len(joined) == len(words)
    if len(words) == 1 or is_initials:
        return joined
    return "".join([_ABBREVIATIONS.get(word, word) for word in words])


def name_key(name: str) -> str:
    """The key of a name: "St. Malo" and "Saint-Malo" share one."""
    if name.isascii() and name.isalpha():
        return name.lower()
    return words_key(fold_words(name))


def spelling_keys(name: str) -> set[str]:
    """A name's key, and that of its spelling without umlauts ("Muenster")."""
    if name.isascii():
        return {name_key(name)}
    lower = name.lower()
    return {name_key(spelling) for spelling in {lower, lower.translate(_SPELLED_OUT)}}


def without_qualifier(name: str) -> str:
    """A town's short name: "Halle" for "Halle (Saale)"."""
    return _QUALIFIER.sub("", name)


def without_area_words(name: str) -> str:
    """An area's short name: "Cook" for "Cook County"."""
    return _AREA_WORDS.sub("", without_qualifier(name))
