"""Finds the known town that a postcode row names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from resolver.geometry import Point, km_between
from resolver.keys import name_key, without_qualifier
from resolver.records import LOCALITY, Place, Postcode

# How far a postcode may lie from the town that it names, by the town's main name and by another.
_REACH_KM = 30
_OTHER_NAME_REACH_KM = 15
_ROUGHNESS_KM = 8
# Sorting offices and city districts: "Paris 01", "Praha 1-Josefov", "København K", "Carouge GE".
_DELIVERY_SUFFIX = re.compile(r" \d.*|(?<=[^\W\dA-Z]) [A-ZÆØÅ]{1,2}$")
# These countries' rows append a district with no mark: "Berlin Kreuzberg", "Saint-Hyacinthe Southwest".
_APPEND_DISTRICTS = frozenset({"CA", "DE"})


def town_name(place_name: str) -> str:
    """A postal place name without its delivery district."""
    return _DELIVERY_SUFFIX.sub("", place_name)


def _town_keys(town: Place) -> set[str]:
    """The keys by which a postcode row may name a town."""
    return set(map(name_key, {town.name, without_qualifier(town.name), *(name.text for name in town.names)})) - {""}


def _readings(country: str, place_name: str) -> list[str]:
    """The town names that a row's place name may hold, the fullest first."""
    name = town_name(place_name)
    found = [name, without_qualifier(name)]
    if country in _APPEND_DISTRICTS:
        words = found[-1].split()
        found += [" ".join(words[:count]) for count in range(len(words) - 1, 0, -1)]
    return list(dict.fromkeys(found))


class PostalNames:
    """Tells which towns a TownFinder would need, from the place names and rough points of the postcode rows."""

    def __init__(self, country: str, postal_places: Iterable[tuple[str, Point]]) -> None:
        self._points: dict[str, list[Point]] = defaultdict(list)
        for name, point in postal_places:
            for reading in _readings(country, name) if name else ():
                self._points[name_key(reading)].append(point)

    def may_name(self, town: Place) -> bool:
        points = (point for key in _town_keys(town) for point in self._points.get(key, ()))
        return bool(self._points) and any(km_between(town, point) <= _REACH_KM + _ROUGHNESS_KM for point in points)


class TownFinder:
    """Towns by country and name."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._key = cache(name_key)
        self._towns: dict[tuple[str, str], list[tuple[bool, Place]]] = defaultdict(list)
        for town in places:
            if town.placetype == LOCALITY:
                main_key = name_key(town.name)
                for key in _town_keys(town):
                    self._towns[town.country, key].append((key != main_key, town))

    def find(self, row: Postcode) -> Place | None:
        """The nearby town that fits best: in the row's region, no neighbourhood, by its main name, by most words."""
        rivals = [
            (town.region_id != row.region_id, bool(town.town_id), by_other_name, shortening, km, town.id, town)
            for shortening, reading in enumerate(_readings(row.country, row.place_name))
            for by_other_name, town in self._towns.get((row.country, self._key(reading)), ())
            if (km := km_between(town, row)) <= (_OTHER_NAME_REACH_KM if by_other_name else _REACH_KM)
        ]
        return min(rivals)[-1] if rivals else None
