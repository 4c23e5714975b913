"""Puts street-level finds and places into one list, with confidences that allow for each other."""

import math

from resolver.candidates import Candidate
from resolver.geometry import km_between
from resolver.selection import Choice, bears_out
from resolver.streets.records import SAME_HOUSE_KM
from resolver.streets.search import Find

# The odds that the place is right and the street is one that the data lacks, against the place's own.
_UNLOADED_STREET = 0.25
_MAX_CONFIDENCE = 0.995
_LEAST_CONFIDENCE = 0.01


def blend(finds: list[Find], choices: list[Choice]) -> list[tuple[Find | Candidate, float]]:
    """Best first. A place that a find refines is left out, unless it is the likelier of the two."""
    distinct: list[Find] = []
    for find in finds:
        if not any(_repeats(find, earlier) for earlier in distinct):
            distinct.append(find)
    refined = [find.candidate for find in distinct if find.candidate]
    is_refined = [any(bears_out(own.site, choice.candidate.site) for own in refined) for choice in choices]
    place_odds = [math.exp(choice.candidate.score) for choice in choices]
    unrefined = sum(
        odds * (_UNLOADED_STREET if is_own else 1) for odds, is_own in zip(place_odds, is_refined, strict=True)
    )
    total = 1 + unrefined + sum(math.exp(find.score) for find in distinct)

    shares = [math.exp(find.score) / total for find in distinct]
    blended: list[tuple[Find | Candidate, float]] = [
        (find, min(share, _MAX_CONFIDENCE))
        for find, share in zip(distinct, shares, strict=True)
        if share >= _LEAST_CONFIDENCE
    ]
    for choice, is_own in zip(choices, is_refined, strict=True):
        if not is_own or not blended:
            blended.append((choice.candidate, choice.confidence * (1 - sum(shares))))
    return sorted(blended, key=lambda pair: -pair[1])


def _repeats(find: Find, earlier: Find) -> bool:
    """Whether it is the same house again, or a coarser point of the same street."""
    spot, other = find.spot, earlier.spot
    if spot.street.reading.identity != other.street.reading.identity:
        return False
    is_same_street = spot.street.zone == other.street.zone or spot.street.zone.is_guessed
    return km_between(spot, other) <= SAME_HOUSE_KM or (
        is_same_street and (spot.layer != other.layer or not spot.number)
    )
