"""All that a gazetteer's addresses add to geocoding, forwards and in reverse."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from resolver.candidates import Candidate
from resolver.geometry import Located, Point, is_on_earth
from resolver.house_numbers import read_number
from resolver.match import Match
from resolver.query import Query
from resolver.records import ADDRESS, INTERPOLATION, STREET
from resolver.reverse import Nearby
from resolver.scope import Scope
from resolver.selection import Choice
from resolver.store.gazetteer import Gazetteer
from resolver.store.street_index import StreetIndex
from resolver.streets.answers import describe_spot
from resolver.streets.blending import blend
from resolver.streets.crossings import crossing_spot
from resolver.streets.interpolation import interpolated_spot
from resolver.streets.nearest import Finder, NearSpot, near_houses, near_numbers, near_street, nearest_spots
from resolver.streets.records import Street, postal_district
from resolver.streets.search import Find, StreetSearch
from resolver.streets.spots import Spot, house_spot, street_spot

# Further from any address, a point is not at one.
_REVERSE_REACH_KM = 0.5
# A house this near is the place at the point. Confidence halves there, by a rule of thumb.
_AT_HOUSE_KM = 0.05
_NEAREST_CONFIDENCE = 0.95
_FINDERS: dict[str, Finder] = {ADDRESS: near_houses, INTERPOLATION: near_numbers, STREET: near_street}
_KEY = re.compile(r"([^/@]+)(?:/([^/@]+))?@(-?[0-9]{1,2}\.[0-9]{2}),(-?[0-9]{1,3}\.[0-9]{2})")
_KEY_REACH_KM = 1.0


class StreetGeocoder:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self.index = StreetIndex(gazetteer)
        self._search = StreetSearch(self.index)

    def refined(
        self,
        query: Query,
        candidates: list[Candidate],
        choices: list[Choice],
        describe: Callable[[Candidate, float], Match],
    ) -> list[Match] | None:
        """The results with what the addresses add, or None if that is nothing."""
        finds = [_in_wanted_layer(find, query.scope) for find in self._search.finds(query, candidates)]
        finds = [find for find in finds if query.scope.admits(find.spot.layer, find.spot)]
        if not finds:
            return None
        return [
            describe_spot(_with_postcode(found), confidence, query.lang, self.index)
            if isinstance(found, Find)
            else describe(found, confidence)
            for found, confidence in blend(finds, choices)[: query.limit]
        ]

    def described_finds(self, query: Query, candidates: list[Candidate]) -> list[tuple[Match, Find]]:
        return [
            (describe_spot(find.spot, 0, query.lang, self.index), find)
            for find in self._search.finds(query, candidates)
        ]

    def nearest(
        self, point: Point, limit: int, countries: frozenset[str], lang: str | None, scope: Scope
    ) -> list[Nearby]:
        """The nearest address, or failing that a number along a range, or a street. More only if `layers` asks."""
        limit = limit if scope.layers and scope.layers <= _FINDERS.keys() else 1
        for layer in filter(scope.has_layer, _FINDERS):
            find = partial(_admitted, _FINDERS[layer], countries, scope)
            if found := nearest_spots(self.index, point, _REVERSE_REACH_KM, limit, find):
                return [self._nearby(near, lang) for near in found]
        return []

    def identified(self, key: str, lang: str | None) -> Iterator[Match]:
        """Results near those that have this key in their id."""
        found = _KEY.fullmatch(key)
        if not found or not is_on_earth(*(point := Point(float(found[3]), float(found[4])))):
            return
        near = [street for _, street in self.index.streets_around(point, _KEY_REACH_KM)]
        parts, crossing = ([street for street in near if street.reading.identity == name] for name in found.group(1, 2))
        spots: list[Spot | None] = [crossing_spot(parts, crossing) if parts and crossing else None]
        for part in parts:
            for district in "", *part.districts:
                if number := (found[2] or "").replace("-", " ").replace("_", "/"):
                    spots += [house_spot(part, house) for house in part.houses_at(read_number(number).value)]
                    spots.append(interpolated_spot([part], number, district))
                else:
                    spots.append(street_spot([part], district, is_exact=True))
        yield from (describe_spot(spot, 1.0, lang, self.index) for spot in spots if spot)

    def _nearby(self, near: NearSpot, lang: str | None) -> Nearby:
        spot = near.spot._replace(is_exact=near.spot.is_exact and near.km <= _AT_HOUSE_KM)
        confidence = _NEAREST_CONFIDENCE / (1 + (near.km / _AT_HOUSE_KM) ** 2)
        return Nearby(describe_spot(spot, confidence, lang, self.index), round(1000 * near.km))


def _admitted(
    find: Finder, countries: frozenset[str], scope: Scope, street: Street, point: Located, limit: int
) -> list[NearSpot]:
    is_wanted = not countries or street.zone.country in countries
    return [near for near in find(street, point, limit) if scope.holds(near.spot)] if is_wanted else []


def _in_wanted_layer(find: Find, scope: Scope) -> Find:
    """A house stands for its street, if the filter wants streets and no houses."""
    if scope.has_layer(find.spot.layer) or not scope.has_layer(STREET):
        return find
    return find._replace(spot=street_spot([find.spot.street], postal_district(find.spot.postcode), is_exact=False))


def _with_postcode(find: Find) -> Spot:
    """The postcode that the text gives, and that the place bears out, is better than one guessed from the position."""
    spot, anchor = find.spot, find.candidate and find.candidate.anchor
    is_better = anchor and spot.is_postcode_guessed and postal_district(anchor.area.code)
    return spot._replace(postcode=anchor.area.code) if anchor and is_better else spot
