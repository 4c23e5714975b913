"""Chooses the distinct results among scored candidates, and says how likely each is."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from resolver.candidates import SUPPORT_TERMS, Candidate
from resolver.geometry import km_between
from resolver.records import COUNTY, Place
from resolver.sites import is_area, lies_in
from resolver.store.gazetteer import PostalArea
from resolver.territories import sovereign_of
from resolver.weights import Terms, weigh

# Candidates this far behind the best are not worth offering.
_SCORE_WINDOW = 7.5
# Nor are those that are this much less likely than "none of these". A guess must be likelier.
_LOWEST_SCORE = -2.5
_GUESSES = frozenset({"unsupported_guess", "unsupported_typo"})
_MAX_CANDIDATES = 100
_SAME_SPOT_KM = 20
# The gazetteer itself is sometimes wrong.
_MAX_CONFIDENCE = 0.995
_MAX_SHARE = 0.999


class Choice(NamedTuple):
    """`evidence` holds the terms of the confidence."""

    candidate: Candidate
    confidence: float
    evidence: Terms


def distinct(candidates: list[Candidate]) -> list[Candidate]:
    """The first of the sorted candidates. Several phrases may name one place, which counts once."""
    by_site: dict[Place | PostalArea, Candidate] = {}
    for candidate in candidates[:_MAX_CANDIDATES]:
        by_site.setdefault(candidate.site, candidate)
    return list(by_site.values())


def select(candidates: list[Candidate], limit: int, weights: Mapping[str, float]) -> list[Choice]:
    """Up to `limit` of the sorted candidates. Confidence rests on the share of all odds that agree with each."""
    if not candidates:
        return []
    best = candidates[0].score
    floor = max(best - _SCORE_WINDOW, _LOWEST_SCORE)
    likely = distinct([c for c in candidates if c.score >= floor and (c.score > 0 or _GUESSES.isdisjoint(c.terms))])
    odds = {candidate.site: math.exp(candidate.score - best) for candidate in likely}
    total = sum(odds.values()) + math.exp(-best)

    chosen: list[Choice] = []
    for candidate in likely:
        site = candidate.site
        if len(chosen) >= limit:
            break
        if not any(_repeats(candidate, earlier.candidate) for earlier in chosen):
            rivals = [pair for pair in odds.items() if pair[1] <= odds[site]]
            agreeing = sum(share for other, share in rivals if other is site or bears_out(other, site))
            evidence = _evidence(candidate, min(agreeing / total, _MAX_SHARE))
            confidence = 1 / (1 + math.exp(-weigh(evidence, weights)))
            ceiling = chosen[-1].confidence if chosen else _MAX_CONFIDENCE
            chosen.append(Choice(candidate, min(confidence, ceiling), evidence))
    return chosen


def _evidence(candidate: Candidate, share: float) -> Terms:
    clues = (candidate.phrase is not None) + len(SUPPORT_TERMS.intersection(candidate.terms))
    return {
        "base": 1,
        "share": math.log(share / (1 - share)),
        "one_clue": clues <= 1,
        "doubtful": candidate.phrase is not None and candidate.phrase.is_doubtful,
        "area_instead": is_area(candidate.site) and "context_only" in candidate.terms,
    }


def _same_spot(a: Place | PostalArea, b: Place | PostalArea) -> bool:
    return (
        sovereign_of(a.country) == sovereign_of(b.country)
        and not is_area(a)
        and not is_area(b)
        and km_between(a, b) <= _SAME_SPOT_KM
    )


def bears_out(other: Place | PostalArea, site: Place | PostalArea) -> bool:
    """Whether `site` is still a fair answer if `other` was meant. A town stands for the area named after it."""
    return _same_spot(other, site) or lies_in(other, site) or (not is_area(site) and lies_in(site, other))


def _repeats(candidate: Candidate, earlier: Candidate) -> bool:
    """Whether a candidate is an earlier result again, or only the area that the text puts it in."""
    if "context_only" in candidate.terms and lies_in(earlier.site, candidate.site):
        return True
    # The county that is named after a town would read as that town again.
    is_county = isinstance(candidate.site, Place) and candidate.site.placetype == COUNTY
    if is_county and candidate.phrase == earlier.phrase and lies_in(earlier.site, candidate.site):
        return True
    if candidate.anchor and earlier.anchor and candidate.anchor.area is earlier.anchor.area:
        return True
    town_id = _town_id(candidate)
    return _same_spot(candidate.site, earlier.site) or (town_id is not None and town_id == _town_id(earlier))


def _town_id(candidate: Candidate) -> int | None:
    return candidate.site.id if isinstance(candidate.site, Place) else candidate.site.town_id
