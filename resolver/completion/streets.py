"""Completes the names of streets, with the house number if one is typed."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache, partial

from model_store.text.folding import fold_words
from resolver.completion.ranking import Suggestion, nearness
from resolver.geometry import Point
from resolver.house_numbers import is_plain_number, read_number
from resolver.match import Match
from resolver.query import Query
from resolver.records import ADDRESS, INTERPOLATION, STREET
from resolver.scope import UNFILTERED
from resolver.store.street_index import StreetIndex
from resolver.street_names import Kind, read_street
from resolver.street_vocabulary import vocabulary_of
from resolver.streets.answers import describe_spot
from resolver.streets.houses import house_spots
from resolver.streets.interpolation import interpolated_spot
from resolver.streets.records import Street, Zone
from resolver.streets.spots import Spot, street_spot

# On the scale of places, where a street is as a hamlet. With a number typed, no place is meant.
_SCORES = {ADDRESS: 16.0, INTERPOLATION: 12.0, STREET: 4.0}
_AS_WRITTEN_BONUS = 2.5
_PER_LOG_HOUSE = 0.3
_PER_LETTER_LEFT = 0.15
_MOST_LETTERS_LEFT = 10
_CACHE_ENTRIES = 64
_MOST_STREETS = 120
_MOST_ESTIMATES = 8
_LONGEST_TEXT = 80
_NUMBER = r"\d+(?:-\d+| ?\d/\d|[a-z]{1,2}\d*\b| (?:bis|ter|quater|[a-z]{1,2}\d*)\b)?"
# Up to the comma before the place. One may also stand between the number and the street.
_LINE = re.compile(r"(?:\d\w*, ?)?[^,]+(?:, ?\d{1,3}(?=,))?")
_CUTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<number>\d+),? (?P<street>.+)",
        rf"(?P<number>{_NUMBER}),? (?P<street>.+)",
        rf"(?P<street>\D.*?),? (?P<number>{_NUMBER})",
        r"(?P<number>)(?P<street>\D.*|\d+[a-z]{2}\b.*)",
    )
]


class StreetCompleter:
    def __init__(self, index: StreetIndex) -> None:
        self._index = index

    def suggestions(self, query: Query) -> list[Suggestion]:
        text = " ".join(query.text.split())
        line = _LINE.match(text)
        if not line or len(text) > _LONGEST_TEXT:
            return []
        centres = [Point(*query.focus)] if query.focus else [box.centre for box in query.scope.boxes()]
        zones = [zone for centre in centres for zone in self._index.zones_near(centre)]
        cuts = dict.fromkeys(found.group("number", "street") for cut in _CUTS if (found := cut.fullmatch(line[0])))
        suggestions = [one for number, typed in cuts for one in self._completions(query, number, typed, zones)]
        if place := fold_words(text[line.end() :]):
            return [one for one in suggestions if _lies_at(one.describe(0), place)]
        return suggestions

    def _completions(self, query: Query, number: str, typed: str, zones: list[Zone]) -> Iterator[Suggestion]:
        letters = "".join(fold_words(typed))
        scored = [
            (_fit(street, letters) + nearness(query, street.centre), street)
            for street in self._streets(query, typed, zones)
        ]
        scored.sort(key=lambda pair: -pair[0])
        estimates = max(_MOST_ESTIMATES, query.limit) if not number or is_plain_number(number) else 0
        for score, street in scored:
            spots = house_spots([street], read_number(number), "", "") if number else []
            if not spots and estimates:
                estimates -= 1
                spots = [spot] if number and (spot := interpolated_spot([street], number, "")) else []
                if not spots and query.scope is UNFILTERED:
                    # Finding a street's middle is slow, and few streets are shown.
                    yield Suggestion(score + _SCORES[STREET], partial(self._describe_street, street, not number, query))
                elif not spots:
                    spots = [street_spot([street], "", is_exact=not number)]
            for found in spots:
                if query.scope.admits(found.layer, found):
                    yield Suggestion(score + _SCORES[found.layer], partial(self._describe, found, query))

    def _streets(self, query: Query, typed: str, zones: list[Zone]) -> list[Street]:
        """Those in the zones near the focus, the nearest zone first. Failing those, any."""
        countries = self._index.countries_among(query.countries)
        for scope in (
            [(zone, zone.country) for zone in zones if zone.country in countries],
            [(None, c) for c in countries],
        ):
            found: dict[Street, None] = {}
            for zone, country in scope:
                for start in _starts(typed, country) if len(found) < _MOST_STREETS else ():
                    found |= dict.fromkeys(s for s in self._index.starting(zone, start) if s.zone.country == country)
            if found:
                return list(found)
        return []

    def _describe_street(self, street: Street, is_exact: bool, query: Query, confidence: float) -> Match:
        return self._describe(street_spot([street], "", is_exact), query, confidence)

    def _describe(self, spot: Spot, query: Query, confidence: float) -> Match:
        return describe_spot(spot, confidence, query.lang, self._index)


@lru_cache(_CACHE_ENTRIES)
def _starts(typed: str, country: str) -> list[str]:
    """How the key may start. The last word may be whole, cut short, or the start of an article or of a listed word."""
    reading = read_street(typed, country)
    if not reading.words:
        return []
    before = "".join(word.meaning for word in reading.words[:-1] if word.kind is not Kind.ARTICLE)
    last, vocabulary = reading.words[-1].text, vocabulary_of(country)
    # "Fif" may be on its way to "5", and "Pk" to "parkway".
    listed = [
        meaning for spelling, meaning in vocabulary.meanings.items() if len(last) > 1 and spelling.startswith(last)
    ]
    endings = [last, *(meaning for meaning in listed if not meaning.startswith(last))]
    # Read with a name after it, "St" is a saint and "la" an article.
    continued = read_street(f"{typed} zzz", country).key.removesuffix("zzz")
    return list(filter(None, dict.fromkeys([*(before + ending for ending in endings), reading.key, continued])))


def _lies_at(match: Match, typed: list[str]) -> bool:
    """Whether each typed word starts a word of the match's town, region or postcode."""
    known = fold_words(" ".join(filter(None, (match.locality, match.region, match.country, match.postcode))))
    return all(any(word.startswith(start) for word in known) for start in typed)


def _fit(street: Street, letters: str) -> float:
    own = street.letters
    as_written = (
        _AS_WRITTEN_BONUS - _PER_LETTER_LEFT * min(len(own) - len(letters), _MOST_LETTERS_LEFT)
        if own.startswith(letters)
        else 0
    )
    return as_written + _PER_LOG_HOUSE * math.log1p(street.house_count)
