"""Finds the streets in some zones that a name may mean."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from resolver.store.street_index import StreetIndex
from resolver.street_names import Kind, StreetName, read_street
from resolver.street_vocabulary import vocabulary_of
from resolver.streets.likeness import TYPO, spelling_cost
from resolver.streets.records import Street, Zone

# Postcodes are often mistyped, but a guess at the spelling needs the postcode on its side.
OTHER_POSTCODE = 1.0
_SIMILAR_KEYS = 6
_LEAST_SIMILARITY = 60
# Of the names that fit, only the best count: "Main St" rules out "N Main St", even if only that has the number.
_TIE = 0.05


class StreetMatch(NamedTuple):
    """One street, as each file and zone has it."""

    cost: float
    parts: list[Street]


def match_streets(
    index: StreetIndex, zones: Sequence[Zone], name: str, district: str, admits: Callable[[Street], bool], guess: bool
) -> list[StreetMatch]:
    """By the name's own keys, or with `guess` by similar ones."""
    found = []
    for zone in zones:
        asked = read_street(name, zone.country)
        found += index.keyed(
            zone, _similar_keys(asked, index.keys_in(zone), zone.country) if guess else (asked.core, asked.key)
        )
    return _fitting(name, filter(admits, found), district)


def _fitting(name: str, streets: Iterable[Street], district: str) -> list[StreetMatch]:
    parts: dict[tuple[str, str], list[Street]] = defaultdict(list)
    for street in streets:
        parts[street.zone.country, street.reading.identity].append(street)
    matches = []
    for (country, _), same in parts.items():
        cost = spelling_cost(read_street(name, country), same[0].reading, vocabulary_of(country))
        is_elsewhere = bool(district) and all(part.districts and district not in part.districts for part in same)
        if cost is not None and not (is_elsewhere and cost >= TYPO):
            matches.append(StreetMatch(cost + OTHER_POSTCODE * is_elsewhere, same))
    return matches


def closest(matches: list[StreetMatch]) -> list[StreetMatch]:
    lowest = min((match.cost for match in matches), default=0)
    return [match for match in matches if match.cost <= lowest + _TIE]


def _similar_keys(asked: StreetName, keys: list[str], country: str) -> list[str]:
    """Also the core without each of its words, since an unknown type or a misspelt article passes for a name."""
    names = [word.meaning for word in asked.words if word.kind is Kind.NAME]
    shorter = ["".join(names[:index] + names[index + 1 :]) for index in range(len(names))]
    # A listed word has a key that need not look like it, as "5" for a misspelt "fifth".
    vocabulary = vocabulary_of(country)
    mended = [
        "".join([*names[:index], meaning, *names[index + 1 :]])
        for index, word in enumerate(word for word in asked.words if word.kind is Kind.NAME)
        for spelling, _, _ in process.extract(
            word.text, vocabulary.readings.keys(), scorer=OSA.distance, score_cutoff=1
        )
        for meaning in vocabulary.readings[spelling]
    ]
    as_written = "".join(word.text if word.kind is Kind.NAME else word.meaning for word in asked.words)
    similar = [
        key
        for own in {asked.core, asked.key, as_written}
        for key, _, _ in process.extract(
            own, keys, scorer=fuzz.ratio, limit=_SIMILAR_KEYS, score_cutoff=_LEAST_SIMILARITY
        )
    ]
    return shorter + mended + similar
