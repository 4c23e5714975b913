"""Turns parsed texts into ranked places."""

from collections.abc import Sequence
from pathlib import Path

from resolver.anchors import find_anchors
from resolver.answers import describe
from resolver.candidates import Candidate, CandidateMaker
from resolver.clues import Clues
from resolver.geometry import Point
from resolver.match import Match
from resolver.phrases import loose_phrases, tagged_phrases
from resolver.query import Query
from resolver.reverse import Nearby, ReverseGeocoder
from resolver.selection import select
from resolver.store.gazetteer import Gazetteer
from resolver.weights import WEIGHTS

# A best candidate that scores less than this may owe its place to a slip of the parser.
_CONVINCING_SCORE = WEIGHTS["name"] + WEIGHTS["in_region"]


class Resolver:
    """Resolves queries against one gazetteer file, from any thread. Raises GazetteerError if the file is unusable."""

    def __init__(self, path: Path) -> None:
        self._gazetteer = Gazetteer(path)
        self._reverse = ReverseGeocoder(self._gazetteer)
        self.country_codes = frozenset(self._gazetteer.country_ids)

    def resolve(self, queries: Sequence[Query]) -> list[list[Match]]:
        """Each query's matches, best first."""
        return [
            [describe(*chosen, query, self._gazetteer) for chosen in select(self.candidates(query), query.limit)]
            for query in queries
        ]

    def reverse(
        self, lat: float, lon: float, limit: int = 5, countries: frozenset[str] = frozenset(), lang: str | None = None
    ) -> list[Nearby]:
        """The places that contain a point, then the towns nearest to it."""
        return self._reverse.find(Point(lat, lon), limit, countries, lang)

    def candidates(self, query: Query) -> list[Candidate]:
        """Every candidate with its terms, best first. Loose readings are tried only when the parser's falls short."""
        clues = Clues(query, self._gazetteer, find_anchors(query, self._gazetteer))
        clues.add(tagged_phrases(query))
        candidates = CandidateMaker(clues).candidates()
        if candidates and _is_convincing(candidates[0], query):
            return candidates
        clues.add(loose_phrases(query))
        clues.add_shortened_towns()
        return CandidateMaker(clues).candidates()

    def close(self) -> None:
        self._gazetteer.close()


def _is_convincing(best: Candidate, query: Query) -> bool:
    if best.phrase is None or "context_only" in best.terms:
        return False
    is_whole_text = not (query.text[: best.phrase.start] + query.text[best.phrase.end :]).strip()
    return is_whole_text or best.score >= _CONVINCING_SCORE
