"""Orders suggestions of every kind on one scale."""

import math
from collections.abc import Callable
from typing import NamedTuple

from resolver.geometry import Located, Point, km_between
from resolver.match import Match
from resolver.query import Query

# Nearness is worth up to this much: as a village on the doorstep to a city far away. Half is left at the distance.
_FOCUS_WEIGHT = 9.0
_FOCUS_HALF_KM = 40


class Suggestion(NamedTuple):
    """`score` is about the log of how many people would mean it. `describe` takes the confidence."""

    score: float
    describe: Callable[[float], Match]


def nearness(query: Query, point: Located) -> float:
    return _FOCUS_WEIGHT / (1 + km_between(Point(*query.focus), point) / _FOCUS_HALF_KM) if query.focus else 0.0


def best_matches(suggestions: list[Suggestion], limit: int) -> list[Match]:
    """The best with different labels or postcodes. Each one's confidence is its share of all the odds."""
    ranked = sorted(suggestions, key=lambda suggestion: -suggestion.score)
    odds = [math.exp(suggestion.score - ranked[0].score) for suggestion in ranked]
    total = sum(odds)
    by_label: dict[tuple[str, str | None], Match] = {}
    for suggestion, own in zip(ranked, odds, strict=True):
        match = suggestion.describe(own / total)
        by_label.setdefault((match.label, match.postcode), match)
        if len(by_label) == limit:
            break
    return list(by_label.values())
