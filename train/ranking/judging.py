"""Asks the resolver a case, and says how good a candidate is."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import partial

from model_store.text.folding import fold_words
from resolver.candidates import Candidate
from resolver.extent import place_radius_km
from resolver.geometry import km_between
from resolver.keys import words_key
from resolver.query import Query
from resolver.records import COUNTRY, Place
from resolver.sites import is_area
from resolver.territories import SOVEREIGNS
from service.parser.parser import Parser
from train.ranking.cases import Case

_TEXTS_AT_ONCE = 2000
# Areas have no polygons, and their radius holds only nine in ten of their towns.
_AREA_RADII = 2


class Grade(IntEnum):
    """All but WRONG are right at their own layer."""

    WRONG = 0
    AREA_AROUND = 1
    NEAR = 2
    AS_NAMED = 3


def queries_of(texts: Sequence[str], parser: Parser) -> Iterator[Query]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        for parse in parser.parse(texts[start : start + _TEXTS_AT_ONCE]):
            readings = partial(parser.other_readings, parse)
            yield Query(parse.text, parse.spans, parser.likely_countries(parse), readings, limit=1)


def grade(candidate: Candidate, case: Case) -> Grade:
    site, point = candidate.site, case.point
    if point is None or case.country not in (None, site.country, SOVEREIGNS.get(site.country)):
        return Grade.WRONG
    km = km_between(site, point)
    if is_area(site):
        if site.placetype == case.area and km == 0:
            return Grade.AS_NAMED
        is_around = site.placetype == COUNTRY or km <= _AREA_RADII * place_radius_km(site)
        return Grade.AREA_AROUND if is_around else Grade.WRONG
    if km > max(case.km, place_radius_km(site) if isinstance(site, Place) else 0):
        return Grade.WRONG
    is_named = isinstance(site, Place) and case.locality and is_same_town(site.name, case.locality)
    return Grade.AS_NAMED if is_named else Grade.NEAR


def is_same_town(first: str, second: str) -> bool:
    """One name may add a qualifier to the other."""
    shorter, longer = sorted(map(fold_words, (first, second)), key=len)
    return bool(shorter) and words_key(shorter) in (words_key(longer), words_key(longer[: len(shorter)]))
