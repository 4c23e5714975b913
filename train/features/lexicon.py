"""Builds the lexicon from the gazetteer: names of places, postcodes, and which town has which postcode."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from model_store.lexicon import (
    COUNTRY_IN,
    COUNTRY_SLOTS,
    KINDS,
    POSTCODE_IN,
    REGION_IN,
    TOWN_IN,
    Kind,
    Lexicon,
    pair_key,
    phrase_keys,
)
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Place, Postcode
from train.corpus.atlas import Atlas, usual_names

# These countries each have a bit of their own. The others share the rest, in turn.
_OWN_SLOT = (
    "US CA GB IE AU NZ DE AT CH FR BE LU NL IT ES PT DK NO SE FI PL CZ SK HU RO RU UA LT LV EE SI HR "
    "TR BR MX AR IN JP CN ZA"
)
_TOWN_SIZES = ((Kind.TOWN, 0), (Kind.COUNTED_TOWN, 500), (Kind.CITY, 15_000), (Kind.METROPOLIS, 250_000))
_AREAS = {COUNTY: (Kind.COUNTY, REGION_IN), REGION: (Kind.REGION, REGION_IN), COUNTRY: (Kind.COUNTRY, COUNTRY_IN)}

# Bounds that keep the bundle small. A few countries list every hamlet or every street as a postal place.
_MOST_POSTAL_TOWNS = 30_000
_MOST_PAIRS = 70_000
_LONGEST_POSTCODE = 6
_KEYS_AT_ONCE = 100_000

_QUALIFIER = re.compile(r"\s*[(/,].*")
_AREA_WORD = re.compile(r"^(?:County|Provincia d[ei]|Province of|Landkreis) | (?:County|Parish|Province|Oblast)$")
_SHORT_WORDS = {"saint": "st", "sankt": "st", "sainte": "ste", "mount": "mt", "fort": "ft", "st": "saint"}
_SHORTENED = re.compile(rf"\b(?:{'|'.join(_SHORT_WORDS)})\b")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})

Meaning = tuple[int, int, int]
"""The bits of a phrase's kinds, the column that its country goes in, and that country's slot."""


def build_lexicon(atlas: Atlas) -> Lexicon:
    slots = _country_slots(sorted(atlas.countries))
    phrases: dict[Meaning, set[str]] = defaultdict(set)
    postal_towns: dict[str, int] = defaultdict(int)
    for place in atlas.places.values():
        postal_towns[place.country] += place.is_postal_town
        if place.country in slots and not (place.is_postal_town and postal_towns[place.country] > _MOST_POSTAL_TOWNS):
            phrases[*_kinds_and_column(place), slots[place.country]].update(_spellings(place))
    pairs: set[tuple[str, str]] = set()
    for country, postcodes in atlas.postcodes.items():
        if country in slots:
            codes = {spelling for row in postcodes for spelling in _code_spellings(row.code)}
            phrases[1 << Kind.POSTCODE, POSTCODE_IN, slots[country]] |= codes
            pairs.update(_pairs(postcodes, atlas))
    pair_keys = np.asarray(pair_key(*(_keys([pair[side] for pair in pairs]) for side in (0, 1))), np.uint32)
    return _tabulate({meaning: _keys(list(texts)) for meaning, texts in phrases.items()}, pair_keys)


def _country_slots(countries: list[str]) -> dict[str, int]:
    own = _OWN_SLOT.split()
    others = (country for country in countries if country not in own)
    shared = {country: len(own) + index % (COUNTRY_SLOTS - len(own)) for index, country in enumerate(others)}
    return {country: slot for slot, country in enumerate(own)} | shared


def _kinds_and_column(place: Place) -> tuple[int, int]:
    if place.placetype == LOCALITY:
        return sum(1 << kind for kind, least in _TOWN_SIZES if place.population >= least), TOWN_IN
    kind, column = _AREAS[place.placetype]
    return 1 << kind, column


def _spellings(place: Place) -> Iterator[str]:
    yield from (code for code in place.codes if code.isalpha() and len(code) > 1)
    for name in (place.name, *(name.text for name in place.names)):
        short = _AREA_WORD.sub("", _QUALIFIER.sub("", name)).lower()
        # Many a name is a letter or a number, and would light up every house number.
        if len(short) > 1 and not short.isdigit():
            yield from (name.lower(), short, short.translate(_UMLAUTS))
            yield _SHORTENED.sub(lambda word: _SHORT_WORDS[word[0]], short)


def _code_spellings(code: str) -> set[str]:
    """A code as written and closed up. Of a long one, only its first group."""
    groups = re.findall(r"\w+", code.partition(" CEDEX")[0])
    if len(groups) > 1 and groups[0].isalpha():  # a country's prefix
        groups.pop(0)
    joined = "".join(groups)
    if len(joined) > _LONGEST_POSTCODE:
        return {groups[0]}
    return {joined, " ".join(groups)}


def _pairs(postcodes: list[Postcode], atlas: Atlas) -> Iterator[tuple[str, str]]:
    """A country's towns with their postcodes, those of the largest towns first."""
    rows = sorted(((atlas.places[row.town_id], row) for row in postcodes), key=lambda pair: -pair[0].population)
    distinct = dict.fromkeys(
        (_QUALIFIER.sub("", name), max(_code_spellings(row.code), key=len))
        for town, row in rows
        for name in (row.place_name, *usual_names(town)[:2])
    )
    return islice(distinct, _MOST_PAIRS)


def _keys(phrases: list[str]) -> NDArray[np.uint32]:
    starts = range(0, len(phrases) + 1, _KEYS_AT_ONCE)
    return np.concatenate([phrase_keys(phrases[start : start + _KEYS_AT_ONCE]) for start in starts])


def _tabulate(keys_by_meaning: dict[Meaning, NDArray[np.uint32]], pairs: NDArray[np.uint32]) -> Lexicon:
    keys = np.unique(np.concatenate([*keys_by_meaning.values(), pairs]))
    rows = np.zeros((len(keys), POSTCODE_IN + 1), np.uint64)
    for (kinds, column, slot), own_keys in keys_by_meaning.items():
        at = keys.searchsorted(own_keys)
        rows[at, KINDS] |= np.uint64(kinds)
        rows[at, column] |= np.uint64(1 << slot)
    whole_rows = rows.view(f"V{rows[0].nbytes}").ravel()
    _, firsts, entry_of_key, counts = np.unique(whole_rows, True, True, True)
    assert len(firsts) < np.iinfo(np.uint16).max
    # Common entries get small ids, which compress better. Id 0 stays free for "unknown".
    order = np.argsort(-counts, kind="stable")
    entry_ids = (order.argsort() + 1)[entry_of_key].astype(np.uint16)
    return Lexicon(keys, entry_ids, np.vstack([np.zeros_like(rows[0]), rows[firsts[order]]]))
