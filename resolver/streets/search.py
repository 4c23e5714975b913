"""Searches a query's likely places for its street, and scores what it finds on the places' own scale."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from resolver.candidates import Candidate
from resolver.geometry import Point, km_between
from resolver.house_numbers import ends_in_direction, is_plain_number, read_number
from resolver.phrases import PLACE_ROLES, Role
from resolver.query import Query
from resolver.records import ADDRESS, INTERPOLATION, INTERSECTION, STREET
from resolver.selection import distinct
from resolver.sites import is_area, lies_in
from resolver.store.street_index import StreetIndex
from resolver.street_names import Kind, read_street
from resolver.streets.admission import Admission, Admitter
from resolver.streets.crossings import crossing_spot
from resolver.streets.houses import house_spots
from resolver.streets.interpolation import interpolated_spot
from resolver.streets.likeness import TYPO
from resolver.streets.lines import Line, recut_lines, tagged_line
from resolver.streets.matching import OTHER_POSTCODE, StreetMatch, closest, match_streets
from resolver.streets.records import postal_district
from resolver.streets.spots import Spot, street_spot

# What a find adds to its place's score: the log of how much likelier it is in the right place than by chance.
_EVIDENCE = {ADDRESS: 4.0, INTERSECTION: 4.0, INTERPOLATION: 3.0, STREET: 2.2}
_PER_SPELLING_COST = 2.3
_RECUT_DOUBT = 0.3
_PLACES_SEARCHED = 6
_SCORE_WINDOW = 5.0
_MISFITS = frozenset({"outside_region", "outside_country", "away_from_postcode", "town_ignored", "typo"})
# A house in another postcode than the asked one is another house if it is this far from where its number belongs.
_OTHER_HOUSE_KM = 1.0
# For a text that names no town, a house that exists is about as likely to be the one meant as not.
_NO_TOWN_SCORE = -4.4
_FOCUS_WEIGHT = 6.0
_FOCUS_HALF_KM = 20


class Find(NamedTuple):
    """`candidate` is the place that the spot refines."""

    score: float
    spot: Spot
    candidate: Candidate | None = None


class StreetSearch:
    def __init__(self, index: StreetIndex) -> None:
        self._index = index
        self._admitter = Admitter(index)

    def finds(self, query: Query, candidates: list[Candidate]) -> list[Find]:
        """Best first. `candidates` are sorted too."""
        tagged = tagged_line(query)
        if not tagged and not any(span.text[0].isdigit() and span.tag != "postcode" for span in query.spans):
            return []
        finds = [find for candidate in self._searched(candidates) for find in self._in_place(query, tagged, candidate)]
        if not finds and tagged and not _names_a_town(query):
            finds = list(self._anywhere(query, tagged, candidates[0] if candidates else None))
        return sorted(finds, key=lambda find: -find.score)

    def _searched(self, candidates: list[Candidate]) -> list[Candidate]:
        """A place that the text speaks against is searched only if nothing fits better."""
        return [
            candidate
            for candidate in distinct(candidates)[:_PLACES_SEARCHED]
            if candidate.site.country in self._index.countries
            and not is_area(candidate.site)
            and candidate.score >= candidates[0].score - _SCORE_WINDOW
            and (candidate is candidates[0] or _MISFITS.isdisjoint(candidate.terms))
        ]

    def _in_place(self, query: Query, tagged: Line | None, candidate: Candidate) -> list[Find]:
        postcode = candidate.anchor.area.code if candidate.anchor else ""
        # The gazetteer may lack a full code that the addresses have.
        written = next((span.text for span in query.spans if span.tag == "postcode"), "")
        postcode = written if not postcode or postal_district(written) == postal_district(postcode) else postcode
        for admissions in self._admitter.admissions(candidate):
            if admissions and (finds := self._read_lines(query, tagged, candidate, admissions, postcode)):
                return [find._replace(score=find.score + candidate.score, candidate=candidate) for find in finds]
        return []

    def _read_lines(
        self, query: Query, tagged: Line | None, candidate: Candidate, admissions: list[Admission], postcode: str
    ) -> list[Find]:
        """The line as tagged, then its other cuts, and last each with guesses at its spelling."""
        search = partial(self._in_zones, admissions=admissions, postcode=postcode)
        finds = search(tagged, guess=False) if tagged else []
        if any(find.spot.is_exact for find in finds):
            return finds
        recut = recut_lines(query, tagged, candidate.phrase)
        for guess in False, True:
            if guess and tagged:
                finds = search(tagged, guess=True)
            for line in [] if any(find.spot.is_exact for find in finds) else recut:
                may_estimate = is_plain_number(line.number) and not finds
                found = [find for find in search(line, guess=guess) if find.spot.is_exact or may_estimate]
                finds = max(finds, [find._replace(score=find.score - _RECUT_DOUBT) for find in found], key=_merit)
            if finds:
                break
        return finds

    def _in_zones(self, line: Line, guess: bool, admissions: list[Admission], postcode: str) -> list[Find]:
        finds, district = [], postal_district(postcode)
        for admission in admissions:
            admits = partial(self._admitter.admits, admission, district=district)
            match = partial(match_streets, self._index, admission.zones, district=district, admits=admits)
            streets = match(line.street, guess=guess)
            crossings = (
                streets and line.crossing and (match(line.crossing, guess=False) or match(line.crossing, guess=True))
            )
            for find in _on_streets(line, streets, crossings or [], postcode):
                spot = find.spot._replace(is_exact=False) if admission.is_other_town else find.spot
                if spot.layer == ADDRESS or not admission.is_other_town:
                    finds.append(Find(find.score - self._admitter.doubt(admission, spot.street), spot))
        return finds

    def _anywhere(self, query: Query, line: Line, best: Candidate | None) -> Iterator[Find]:
        """For a text that names at most a region: in any town, and with little confidence unless the focus is near."""
        area = best if best and is_area(best.site) and any(span.tag in PLACE_ROLES for span in query.spans) else None
        countries = self._index.countries_among(query.countries)
        keys = {read_street(line.street, country).key for country in countries}
        streets = [street for key in keys for street in self._index.keyed_anywhere(key)]
        near = self._index.zones_near(Point(*query.focus)) if query.focus else []
        for zone in dict.fromkeys([*near, *(street.zone for street in streets)]):
            if zone.country not in countries or (area and not lies_in(self._index.town(zone), area.site)):
                continue
            for find in self._in_zones(line, False, [Admission([zone], self._index.town(zone))], ""):
                km = km_between(Point(*query.focus), find.spot) if query.focus else math.inf
                score = find.score + _NO_TOWN_SCORE + _FOCUS_WEIGHT / (1 + km / _FOCUS_HALF_KM)
                yield Find(score + (area.score if area else 0), find.spot)


def _on_streets(line: Line, streets: list[StreetMatch], crossings: Sequence[StreetMatch], postcode: str) -> list[Find]:
    finds = [
        Find(_EVIDENCE[INTERSECTION] - _PER_SPELLING_COST * (first.cost + second.cost), spot)
        for first in streets
        for second in crossings
        if (spot := crossing_spot(first.parts, second.parts))
    ]
    return finds or [find for street in closest(streets) for find in _on_street(line, street, postcode)]


def _on_street(line: Line, street: StreetMatch, postcode: str) -> list[Find]:
    district, cost = postal_district(postcode), street.cost
    spots = house_spots(street.parts, read_number(line.number), line.unit, postcode) if line.number else []
    # If "12 S" was read as the number, the street may be the one opposite.
    if not spots and ends_in_direction(line.number) and street.parts[0].reading.has(Kind.DIRECTION):
        return []
    is_elsewhere = bool(spots) and _is_in_other_district(spots[0], street, district)
    # A guess at the spelling needs the house itself to bear it out, where the data has houses.
    may_estimate = cost < TYPO or not any(part.house_count for part in street.parts)
    if line.number and may_estimate and (not spots or is_elsewhere):
        estimate = interpolated_spot(street.parts, line.number, district)
        if estimate and (not spots or km_between(estimate, spots[0]) > _OTHER_HOUSE_KM):
            spots, is_elsewhere = [estimate], False
    cost += OTHER_POSTCODE * is_elsewhere
    spots = spots or [street_spot(street.parts, district, is_exact=not (line.number or line.crossing))]
    return [Find(_EVIDENCE[spot.layer] - _PER_SPELLING_COST * cost, spot) for spot in spots]


def _is_in_other_district(house: Spot, street: StreetMatch, district: str) -> bool:
    """Though the street runs through the asked one too."""
    is_other = not house.is_postcode_guessed and postal_district(house.postcode) != district
    return is_other and any(district in part.districts for part in street.parts)


def _merit(finds: list[Find]) -> float:
    return max((find.score for find in finds), default=-math.inf)


def _names_a_town(query: Query) -> bool:
    return any(span.tag == "postcode" or PLACE_ROLES.get(span.tag, Role.OTHER) <= Role.TOWN for span in query.spans)
