"""Turns parsed texts into ranked places."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from resolver.answers import answered_site, describe
from resolver.candidates import Candidate
from resolver.completion.suggest import Suggester
from resolver.geometry import Point
from resolver.identity import areas_around, identified
from resolver.match import Explained, Match
from resolver.query import Query
from resolver.reverse import Nearby, ReverseGeocoder
from resolver.scope import UNFILTERED, Scope
from resolver.search import find_candidates
from resolver.selection import Choice, select
from resolver.store.gazetteer import Gazetteer
from resolver.streets.geocoder import StreetGeocoder
from resolver.weights import Weights, load_weights

# Few enough for their look-ups to stay in the gazetteer's caches.
_QUERIES_AT_ONCE = 128


class Resolver:
    """Resolves queries against one gazetteer file, from any thread. Raises GazetteerError if the file is unusable."""

    def __init__(self, path: Path, weights: Weights | None = None) -> None:
        self.weights = weights or load_weights()
        self._gazetteer = Gazetteer(path)
        self._reverse = ReverseGeocoder(self._gazetteer)
        self._streets = StreetGeocoder(self._gazetteer) if self._gazetteer.has_addresses else None
        self._suggester = Suggester(self._gazetteer, self._reverse, self._streets.index if self._streets else None)
        self.sources = self._gazetteer.sources()
        self.built_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        self.country_codes = frozenset(self._gazetteer.country_ids)

    def resolve(self, queries: Sequence[Query]) -> list[list[Match]]:
        """Each query's matches, best first."""
        matches: list[list[Match]] = []
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            some = queries[start : start + _QUERIES_AT_ONCE]
            candidates = find_candidates(some, self._gazetteer, self.weights.terms)
            matches += map(self._matches, some, candidates, list(map(self._choices, some, candidates)))
        return matches

    def complete(self, typed: Query, read: Callable[[Sequence[str]], list[Query]]) -> list[Match]:
        """What an unparsed, half-typed text may become. `read` parses whole texts into queries."""
        return self._suggester.suggest(typed, lambda texts: self.resolve(read(texts)))

    def identified(self, place_id: str, lang: str | None = None) -> Match | None:
        """The result that has this id."""
        return identified(place_id, lang, self._gazetteer, self._streets)

    def areas_around(self, place_id: str) -> dict[str, tuple[str, str | None]]:
        """By layer, the id and short code of the town and areas that a result lies in."""
        return areas_around(place_id, self._gazetteer, self._streets)

    def reverse(
        self,
        lat: float,
        lon: float,
        limit: int = 5,
        countries: frozenset[str] = frozenset(),
        lang: str | None = None,
        scope: Scope = UNFILTERED,
    ) -> list[Nearby]:
        """The nearest address, then the places that contain a point, then the towns nearest to it."""
        asked = Point(lat, lon), limit, countries, lang, scope
        return ((self._streets.nearest(*asked) if self._streets else []) + self._reverse.find(*asked))[:limit]

    def candidates(self, query: Query) -> list[Candidate]:
        """Every candidate with its terms, best first."""
        return find_candidates([replace(query, wants_rivals=True)], self._gazetteer, self.weights.terms)[0]

    def explain(self, query: Query, limit: int) -> list[Explained]:
        """The best candidates, streets and houses among them."""
        candidates = self.candidates(query)
        explained = [
            Explained(self.describe(one), one.score, self._weighted(one), one.query.spans) for one in candidates[:limit]
        ]
        for match, find in self._streets.described_finds(query, candidates) if self._streets else ():
            terms, base = (self._weighted(find.candidate), find.candidate.score) if find.candidate else ({}, 0)
            explained.append(
                Explained(match, find.score, terms | {f"{match.layer}_found": (find.score - base, 1)}, query.spans)
            )
        return sorted(explained, key=lambda one: -one.score)[:limit]

    def describe(self, candidate: Candidate, confidence: float = 0.0) -> Match:
        with_postcode, without = self.weights.reach.get(candidate.site.country, (1.0, 1.0))
        return describe(candidate, confidence, self._gazetteer, with_postcode if candidate.anchor else without)

    def close(self) -> None:
        self._gazetteer.close()

    def _weighted(self, candidate: Candidate) -> dict[str, tuple[float, float]]:
        return {name: (value, self.weights.terms[name]) for name, value in candidate.terms.items()}

    def _choices(self, query: Query, candidates: list[Candidate]) -> list[Choice]:
        if query.scope is not UNFILTERED:
            candidates = [candidate for candidate in candidates if answered_site(candidate, self._gazetteer)]
        return select(candidates, query.limit, self.weights.confidence)

    def _matches(self, query: Query, candidates: list[Candidate], choices: list[Choice]) -> list[Match]:
        refined = self._streets and self._streets.refined(query, candidates, choices, self.describe)
        return refined or [self.describe(candidate, confidence) for candidate, confidence, _ in choices]
