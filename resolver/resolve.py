"""Turns parsed texts into ranked places."""

from collections.abc import Sequence
from pathlib import Path

from resolver.answers import describe
from resolver.candidates import Candidate
from resolver.geometry import Point
from resolver.match import Match
from resolver.query import Query
from resolver.reverse import Nearby, ReverseGeocoder
from resolver.search import find_candidates
from resolver.selection import select
from resolver.store.gazetteer import Gazetteer
from resolver.weights import Weights, load_weights


class Resolver:
    """Resolves queries against one gazetteer file, from any thread. Raises GazetteerError if the file is unusable."""

    def __init__(self, path: Path, weights: Weights | None = None) -> None:
        self.weights = weights or load_weights()
        self._gazetteer = Gazetteer(path)
        self._reverse = ReverseGeocoder(self._gazetteer)
        self.country_codes = frozenset(self._gazetteer.country_ids)

    def resolve(self, queries: Sequence[Query]) -> list[list[Match]]:
        """Each query's matches, best first."""
        chosen = (select(self.candidates(query), query.limit, self.weights.confidence) for query in queries)
        return [[self.describe(candidate, confidence) for candidate, confidence, _ in choices] for choices in chosen]

    def reverse(
        self, lat: float, lon: float, limit: int = 5, countries: frozenset[str] = frozenset(), lang: str | None = None
    ) -> list[Nearby]:
        """The places that contain a point, then the towns nearest to it."""
        return self._reverse.find(Point(lat, lon), limit, countries, lang)

    def candidates(self, query: Query) -> list[Candidate]:
        """Every candidate with its terms, best first."""
        return find_candidates(query, self._gazetteer, self.weights.terms)

    def describe(self, candidate: Candidate, confidence: float = 0.0) -> Match:
        with_postcode, without = self.weights.reach.get(candidate.site.country, (1.0, 1.0))
        return describe(candidate, confidence, self._gazetteer, with_postcode if candidate.anchor else without)

    def close(self) -> None:
        self._gazetteer.close()
