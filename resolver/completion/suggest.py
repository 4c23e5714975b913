"""Gathers the suggestions for a half-typed text."""

import re
from collections.abc import Callable, Sequence

from resolver.completion.places import PlaceCompleter
from resolver.completion.ranking import best_matches
from resolver.completion.streets import StreetCompleter
from resolver.keys import name_key
from resolver.match import Match
from resolver.query import Query
from resolver.reverse import ReverseGeocoder
from resolver.store.gazetteer import Gazetteer
from resolver.store.street_index import StreetIndex

Geocode = Callable[[Sequence[str]], list[list[Match]]]

_WORD = re.compile(r"[^\s,]+")
_LONGEST_NAME_WORDS = 3
_MOST_ENDINGS = 4


class Suggester:
    def __init__(self, gazetteer: Gazetteer, reverse: ReverseGeocoder, streets: StreetIndex | None) -> None:
        self._places = PlaceCompleter(gazetteer, reverse)
        self._streets = streets and StreetCompleter(streets)

    def suggest(self, query: Query, geocode: Geocode) -> list[Match]:
        """The names that start with the text. Failing those, what it geocodes to once its last name is completed."""
        suggestions = self._places.suggestions(query) + (self._streets.suggestions(query) if self._streets else [])
        return best_matches(suggestions, query.limit) or self._completed(query, geocode)

    def _completed(self, query: Query, geocode: Geocode) -> list[Match]:
        endings = self._endings(query)
        *completed, as_typed = geocode([*endings, query.text])
        found = [
            match
            for name, matches in zip(endings.values(), completed, strict=True)
            for match in matches[:1]
            if name_key(name) in name_key(f"{match.label} {match.county or ''}")
        ]
        # An area that is only the completed name itself says nothing of the rest of the text.
        found = [match for match in found if match.locality or match.match == "exact"]
        by_id: dict[str, Match] = {}
        for match in sorted(found + as_typed, key=lambda match: (match.match != "exact", -match.confidence)):
            by_id.setdefault(match.id, match)
        return list(by_id.values())[: query.limit]

    def _endings(self, query: Query) -> dict[str, str]:
        """Whole texts, each with the name that completes it. The more of a name is typed, the better."""
        text = query.text
        starts = [word.start() for word in _WORD.finditer(text)][1:][-_LONGEST_NAME_WORDS:]
        endings: dict[str, str] = {}
        for start in starts:
            if "," not in text[start:]:
                for _, place in sorted(self._places.places(text[start:], query), key=lambda pair: -pair[0]):
                    if len(endings) < _MOST_ENDINGS:
                        endings[text[:start] + place.name] = place.name
        return endings
