"""Chooses the distinct results among scored candidates, and says how likely each is."""

import math

from resolver.candidates import Candidate
from resolver.geometry import km_between
from resolver.records import COUNTRY, COUNTY, LOCALITY, Place
from resolver.store.gazetteer import PostalArea
from resolver.weights import NO_MATCH_SCORE

# Candidates this far behind the best are not worth offering.
_SCORE_WINDOW = 9.0
_LOWEST_SCORE = 0.0
_MAX_CANDIDATES = 100
_SAME_SPOT_KM = 20
# The gazetteer itself is sometimes wrong.
_MAX_CONFIDENCE = 0.995


def select(candidates: list[Candidate], limit: int) -> list[tuple[Candidate, float]]:
    """Up to `limit` of the sorted candidates, each with its confidence: the share of the odds that agree with it."""
    if not candidates:
        return []
    best = candidates[0].score
    floor = max(best - _SCORE_WINDOW, _LOWEST_SCORE)
    # Several phrases may name one place, which counts once.
    readings: dict[Place | PostalArea, Candidate] = {}
    for candidate in candidates[:_MAX_CANDIDATES]:
        if candidate.score >= floor:
            readings.setdefault(candidate.site, candidate)
    odds = {site: math.exp(candidate.score - best) for site, candidate in readings.items()}
    total = sum(odds.values()) + math.exp(NO_MATCH_SCORE - best)

    chosen: list[tuple[Candidate, float]] = []
    for site, candidate in readings.items():
        if len(chosen) >= limit:
            break
        if not any(_repeats(candidate, earlier) for earlier, _ in chosen):
            rivals = [pair for pair in odds.items() if pair[1] <= odds[site]]
            agreeing = sum(share for other, share in rivals if other is site or _bears_out(other, site))
            chosen.append((candidate, min(agreeing / total, chosen[-1][1] if chosen else _MAX_CONFIDENCE)))
    return chosen


def _is_area(site: Place | PostalArea) -> bool:
    return isinstance(site, Place) and site.placetype != LOCALITY


def _lies_in(site: Place | PostalArea, area: Place | PostalArea) -> bool:
    if not isinstance(area, Place) or site.country != area.country:
        return False
    return area.placetype == COUNTRY or area.id in (site.region_id, site.county_id)


def _same_spot(a: Place | PostalArea, b: Place | PostalArea) -> bool:
    return a.country == b.country and not _is_area(a) and not _is_area(b) and km_between(a, b) <= _SAME_SPOT_KM


def _bears_out(other: Place | PostalArea, site: Place | PostalArea) -> bool:
    """Whether `site` is still a fair answer if `other` was meant. A town stands for the area named after it."""
    return _same_spot(other, site) or _lies_in(other, site) or (not _is_area(site) and _lies_in(site, other))


def _repeats(candidate: Candidate, earlier: Candidate) -> bool:
    """Whether a candidate is an earlier result again, or only the area that the text puts it in."""
    if "context_only" in candidate.terms and _lies_in(earlier.site, candidate.site):
        return True
    # The county that is named after a town would read as that town again.
    is_county = isinstance(candidate.site, Place) and candidate.site.placetype == COUNTY
    if is_county and candidate.phrase == earlier.phrase and _lies_in(earlier.site, candidate.site):
        return True
    if candidate.anchor and earlier.anchor and candidate.anchor.area is earlier.anchor.area:
        return True
    town_id = _town_id(candidate)
    return _same_spot(candidate.site, earlier.site) or (town_id is not None and town_id == _town_id(earlier))


def _town_id(candidate: Candidate) -> int | None:
    return candidate.site.id if isinstance(candidate.site, Place) else candidate.site.town_id
