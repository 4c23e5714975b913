"""Finds the town, postcode and country of each address: by what its row says, or else by where it lies."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from sqlalchemy import func, select

from resolver.extent import place_radius_km
from resolver.geometry import Point, km_between
from resolver.importing.town_finder import town_name
from resolver.keys import name_key, without_qualifier
from resolver.records import COUNTRY, LOCALITY, Place
from resolver.reverse import ReverseGeocoder
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.store.schema import CODE, USUAL_NAME, outlines, spr, to_sql
from resolver.streets.records import Zone, postal_district
from resolver.territories import with_territories

# Rows in one cell that say the same of themselves are located once. Polygons deserve finer cells than centres do.
_CELLS_PER_DEGREE = 10
_GUESS_CELLS_PER_DEGREE = 250
_POLYGON_CELLS_PER_DEGREE = 2000
_MOST_REMEMBERED = 200_000
_CACHE_ENTRIES = 20_000

_POSTCODE_REACH_KM = 80
_OTHER_NAME_REACH_KM = 15
_NEW_TOWN_REACH_KM = 30
_MOST_ZEROS_DROPPED = 2

_KIND_OF_TOWN = re.compile(r"^(?:city|town|village|township|borough)(?: and \w+)? of ", re.IGNORECASE)
_NO_TOWN = "address far from any town of its country"

_LOWEST_ID = to_sql(select(func.min(spr.c.id)))
_HAS_OUTLINES = to_sql(select(select(outlines.c.id).exists()))

# As a row gives them: the town, a second town, the postcode and the country.
StatedPlace = tuple[str, str, str, str]


class Location(NamedTuple):
    """`postcode` is the row's own, and `guessed_postcode` is set only if it has none."""

    zone: Zone
    postcode: str
    guessed_postcode: str


class _Site(NamedTuple):
    zone: Zone
    area: PostalArea | None


class AddressLocator:
    """Makes a zone for each town that it meets, and a place for each town that the gazetteer lacks."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.zones: dict[tuple[int, bool, int | None], Zone] = {}
        self.towns: dict[int, Place] = {}
        self._gazetteer = gazetteer
        self._reverse = ReverseGeocoder(gazetteer)
        self._has_outlines = bool(gazetteer.rows(_HAS_OUTLINES)[0][0])
        self._guess_cells = _POLYGON_CELLS_PER_DEGREE if self._has_outlines else _GUESS_CELLS_PER_DEGREE
        self._next_id = min(gazetteer.rows(_LOWEST_ID)[0][0] or 0, 0) - 1
        self._new_towns: dict[tuple[str, str], list[Place]] = {}
        self._locations: dict[tuple, Location | str] = {}
        self._sites: dict[tuple, _Site | str] = {}
        self._towns_of = lru_cache(_CACHE_ENTRIES)(gazetteer.towns_of)
        self._named_near = lru_cache(_CACHE_ENTRIES)(gazetteer.named_near)
        self._nearest_towns = lru_cache(_CACHE_ENTRIES)(self._reverse.nearest_towns)

    def locate(self, place: StatedPlace, point: Point, source: str) -> Location | str:
        """Or the reason why the row cannot be used."""
        city, other_city, postcode, country = place
        cells = _CELLS_PER_DEGREE if city and postcode else self._guess_cells
        key = postcode, city, other_city, country, round(point.lat * cells), round(point.lon * cells)
        if key not in self._locations:
            if len(self._locations) > _MOST_REMEMBERED:
                self._locations.clear()
                self._sites.clear()
            postcode = postcode.removesuffix(".0")
            site_key = postal_district(postcode), *key[1:]
            if site_key not in self._sites:
                self._sites[site_key] = self._site((city, other_city, site_key[0], country), point, source)
            site = self._sites[site_key]
            self._locations[key] = site if isinstance(site, str) else _location(site, postcode)
        return self._locations[key]

    def _site(self, place: StatedPlace, point: Point, source: str) -> _Site | str:
        city, other_city, district, country = place
        countries = self._countries(country)
        stated, town = self._stated(city, district, countries, point)
        if (
            not (stated or town)
            and abs(point.lon) <= 90
            and any(self._stated(city, district, countries, Point(*point[::-1])))
        ):
            return "address whose latitude and longitude seem to be swapped"
        around, code = self._reverse.containing(point) if self._has_outlines else ([], None)
        if not city:
            town = next((place for place in around if place.layer == LOCALITY), None)
        landmark = town or stated or self._nearest_town(_cell_centre(point), countries)
        if landmark is None:
            return _NO_TOWN
        countries = frozenset({landmark.country})
        area = stated or (self._area(postal_district(code), countries, point) if code else None)
        if not area and not (town and district):
            area = self._reverse.postcodes.nearest(landmark.country, point)
        if town is None:
            served = self._towns_of(area) if area else []
            town = min(served, key=lambda place: _remoteness(place, point), default=None)
            town = town or self._nearest_town(point, countries)
            if town is None:
                return _NO_TOWN
            town = self._new_town(_town_names(city)[0], town, point, source) if city else town
        other = self._named_town(other_city, stated, countries, point) if other_city else None
        return _Site(self._zone(town, other, is_guessed=not city), area if stated or not district else None)

    def _stated(
        self, city: str, district: str, countries: frozenset[str], point: Point
    ) -> tuple[PostalArea | None, Place | None]:
        """The row's postcode and town, if they lie near the point."""
        area = self._area(district, countries, point) if district else None
        return area, self._named_town(city, area, countries, point) if city else None

    def _countries(self, country: str) -> frozenset[str]:
        """By its code or name, with its territories. None for an empty cell or an unknown name."""
        if country.upper() in self._gazetteer.country_ids:
            return frozenset(with_territories({country.upper()}))
        hits = self._gazetteer.named(name_key(country))
        return frozenset(with_territories({place.country for place, _ in hits if place.placetype == COUNTRY}))

    def _zone(self, town: Place, other: Place | None, is_guessed: bool) -> Zone:
        self.towns |= {place.id: place for place in (town, other) if place}
        key = town.id, is_guessed, other.id if other and other.id != town.id else None
        return self.zones.setdefault(key, Zone(len(self.zones), town.country, *key))

    def _area(self, district: str, countries: frozenset[str], point: Point) -> PostalArea | None:
        """A spreadsheet may have dropped the code's leading zeros."""
        for zeros in range(_MOST_ZEROS_DROPPED + 1 if district.isdigit() else 1):
            areas = _within(self._gazetteer.postal_areas("0" * zeros + district), countries)
            if near := [area for area in areas if km_between(area, point) <= _POSTCODE_REACH_KM + area.radius_km]:
                return min(near, key=lambda area: km_between(area, point))
        return None

    def _named_town(self, city: str, area: PostalArea | None, countries: frozenset[str], point: Point) -> Place | None:
        # A farm may lie far from its post town.
        centres = [_cell_centre(point), *([Point(area.lat, area.lon)] if area else [])]
        for name in _town_names(city):
            rivals = [
                (
                    area is not None and town.region_id != area.region_id,
                    naming,
                    town.is_postal_town,
                    _remoteness(town, point),
                    town,
                )
                for town, naming in chain(*(self._named_near(name_key(name), centre) for centre in centres))
                if town.placetype == LOCALITY and naming != CODE and (not countries or town.country in countries)
                if naming == USUAL_NAME or km_between(town, point) <= _OTHER_NAME_REACH_KM + place_radius_km(town)
            ]
            if rivals:
                return min(rivals)[-1]
        return None

    def _new_town(self, name: str, neighbour: Place, point: Point, source: str) -> Place:
        namesakes = self._new_towns.setdefault((neighbour.country, name_key(name)), [])
        for town in namesakes:
            if km_between(town, point) <= _NEW_TOWN_REACH_KM:
                return town
        areas = neighbour.region_id, neighbour.county_id
        spelt = name.title() if name.isupper() else name
        namesakes.append(Place(self._next_id, LOCALITY, spelt, neighbour.country, *point, 0, *areas, source=source))
        self._next_id -= 1
        return namesakes[-1]

    def _nearest_town(self, point: Point, countries: frozenset[str]) -> Place | None:
        return next(iter(self._nearest_towns(point, 1, countries)), None)


def _town_names(city: str) -> list[str]:
    """The town of "Paris 15e Arrondissement" is Paris, though that is a place too. Likewise for "City of Boulder"."""
    plain = _KIND_OF_TOWN.sub("", city)
    return [name for name in dict.fromkeys((town_name(plain), without_qualifier(plain), city)) if name]


def _location(site: _Site, postcode: str) -> Location:
    if not site.area:
        return Location(site.zone, postcode, "")
    if not postal_district(postcode):
        return Location(site.zone, "", site.area.code)
    return Location(site.zone, postcode.zfill(len(site.area.key)) if postcode.isdigit() else postcode, "")


def _within(areas: Iterable[PostalArea], countries: frozenset[str]) -> Iterator[PostalArea]:
    return (area for area in areas if not countries or area.country in countries)


def _remoteness(town: Place, point: Point) -> float:
    return km_between(town, point) / place_radius_km(town)


def _cell_centre(point: Point) -> Point:
    return Point(*(round(degrees * 2 * _CELLS_PER_DEGREE) / (2 * _CELLS_PER_DEGREE) for degrees in point))
