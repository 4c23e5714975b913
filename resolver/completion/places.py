"""Completes the names of places, and postcodes."""

import math
import re
from functools import lru_cache, partial

from sqlalchemy import bindparam, or_, select

from model_store.text.folding import fold_words
from resolver.answers import describe_site
from resolver.completion.ranking import Suggestion, nearness
from resolver.geometry import Point
from resolver.keys import name_key, words_key
from resolver.query import Query
from resolver.records import COUNTRY, COUNTY, REGION, Place
from resolver.reverse import ReverseGeocoder
from resolver.sectors import Sector
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.store.schema import (
    USUAL_NAME,
    constant,
    limited,
    listed,
    name_keys,
    postcode_sectors,
    postcodes,
    spr,
    starts_with,
    to_json,
    to_sql,
)

_MOST_FOUND = 30
_NEARBY_TOWNS = 150
_NEARBY_KM = 60
_FOCUS_CELL_DIGITS = 1
_CACHE_ENTRIES = 1024
_UNKNOWN_POPULATION = 150
# Fewer people mean an area than live in it.
_AREA_DISCOUNT = {COUNTRY: 4.5, REGION: 3.0, COUNTY: 4.5}
_WHOLE_NAME_BONUS = 2.0
_LONGEST_AREA_WORDS = 2
_POSTCODE_SCORE = 8.0
# Two digits are far more often a house number.
_POSTCODE_START = re.compile(r"(?!\d{1,2}$)(?=.*\d)[A-Z\d]{2,10}")

_ANY_COUNTRY = bindparam("countries") == constant("[]")
_NAMES = limited(
    select(name_keys.c.id, name_keys.c.key)
    .where(
        starts_with(name_keys.c.key, "start"),
        name_keys.c.naming == constant(USUAL_NAME),
        or_(_ANY_COUNTRY, name_keys.c.country.in_(listed("countries"))),
    )
    .order_by(name_keys.c.minus_population),
    _MOST_FOUND,
)
_TOWN_NAMES = to_sql(select(spr.c.id, spr.c.name).where(spr.c.id.in_(listed("ids"))))
_NORTH, _EAST = postcodes.c.latitude - bindparam("lat"), postcodes.c.longitude - bindparam("lon")
_POSTCODES = select(postcodes).where(
    starts_with(postcodes.c.key, "start"),
    postcodes.c.latitude.is_not(None),
    or_(_ANY_COUNTRY, postcodes.c.country.in_(listed("countries"))),
)
_FIRST_POSTCODES = limited(_POSTCODES.order_by(postcodes.c.key), _MOST_FOUND)
_NEAREST_POSTCODES = limited(_POSTCODES.order_by(_NORTH * _NORTH + _EAST * _EAST), _MOST_FOUND)
_SECTORS = to_sql(select(postcode_sectors).where(postcode_sectors.c.prefix.in_(listed("prefixes"))))


class PlaceCompleter:
    def __init__(self, gazetteer: Gazetteer, reverse: ReverseGeocoder) -> None:
        self._gazetteer = gazetteer
        self._reverse = reverse
        # A short start fits many thousands of names, and there are few short starts.
        self._largest = lru_cache(_CACHE_ENTRIES)(self._find_largest)
        self._nearby = lru_cache(_CACHE_ENTRIES // 16)(self._find_nearby)

    def suggestions(self, query: Query) -> list[Suggestion]:
        scored: list[tuple[float, Place | PostalArea]] = [*self.places(query.text, query), *self._postcodes(query)]
        scored += self._in_named_areas(query)
        return [
            Suggestion(score, partial(describe_site, site, True, lang=query.lang, gazetteer=self._gazetteer))
            for score, site in scored
            if query.scope.admits(site.layer, site)
        ]

    def places(self, typed: str, query: Query) -> list[tuple[float, Place]]:
        """The places whose names start as typed, each with its score."""
        words = fold_words(typed)
        # The last word may be cut short, so "Port S" is not yet "Port South", nor "St" "Saint".
        starts = tuple({words_key([*words[:-1], "--"])[:-2] + words[-1], words_key(words)}) if words else ()
        countries = to_json(sorted(query.countries))
        keyed = [pair for start in starts for pair in self._largest(start, countries)]
        # Otherwise those are all that start so.
        is_common_start = len(keyed) >= _MOST_FOUND
        keyed += [(hit.place, start) for start in starts for hit in self._gazetteer.named(start) if not hit.naming]
        centres = [Point(*query.focus)] if query.focus else []
        centres += [box.centre for box in query.scope.boxes()]
        for centre in centres if is_common_start else ():
            nearby = self._nearby(Point(*(round(degrees, _FOCUS_CELL_DIGITS) for degrees in centre)))
            keyed += self._with_places([(town_id, key) for town_id, key in nearby if key.startswith(starts)])
        whole = {place.id for place, key in keyed if key in starts}
        return [
            (_size(place) + nearness(query, place) + _WHOLE_NAME_BONUS * (place.id in whole), place)
            for place in {place.id: place for place, _ in keyed}.values()
            if not query.countries or place.country in query.countries
        ]

    def _in_named_areas(self, query: Query) -> list[tuple[float, Place]]:
        """The places that are named in full, and then the start of their region or country: "Portland, Ma"."""
        words, gazetteer = fold_words(query.text), self._gazetteer
        found = []
        for cut in range(max(1, len(words) - _LONGEST_AREA_WORDS), len(words)):
            key, start = words_key(words[:cut]), "".join(words[cut:])
            for place, naming in gazetteer.named(key):
                areas = filter(None, map(gazetteer.place, (place.region_id, gazetteer.country_ids.get(place.country))))
                is_allowed = naming == USUAL_NAME and (not query.countries or place.country in query.countries)
                if is_allowed and any(self._is_named_from(area, start) for area in areas):
                    found.append((_size(place) + nearness(query, place) + _WHOLE_NAME_BONUS, place))
        return found

    def _is_named_from(self, area: Place, start: str) -> bool:
        return name_key(area.name).startswith(start) or any(hit.place == area for hit in self._gazetteer.named(start))

    def _find_largest(self, start: str, countries: str) -> list[tuple[Place, str]]:
        return self._with_places(self._gazetteer.rows(_NAMES, start=start, countries=countries))

    def _with_places(self, keyed_ids: list[tuple[int, str]]) -> list[tuple[Place, str]]:
        return [(place, key) for place_id, key in keyed_ids if (place := self._gazetteer.place(place_id))]

    def _find_nearby(self, centre: Point) -> list[tuple[int, str]]:
        ids = to_json(self._reverse.nearest_town_ids(centre, _NEARBY_KM)[:_NEARBY_TOWNS].tolist())
        return [(town_id, name_key(name)) for town_id, name in self._gazetteer.rows(_TOWN_NAMES, ids=ids)]

    def _postcodes(self, query: Query) -> list[tuple[float, PostalArea]]:
        start = "".join(fold_words(query.text)).upper()
        if not _POSTCODE_START.fullmatch(start):
            return []
        lat, lon = query.focus or (0, 0)
        statement, countries = _NEAREST_POSTCODES if query.focus else _FIRST_POSTCODES, to_json(list(query.countries))
        rows = self._gazetteer.rows(statement, start=start, countries=countries, lat=lat, lon=lon)
        areas = [PostalArea(*row) for row in rows] + self._full_postcodes(start)
        return [
            (_POSTCODE_SCORE + nearness(query, area) + _WHOLE_NAME_BONUS * (area.key == start), area)
            for area in areas
            if not query.countries or area.country in query.countries
        ]

    def _full_postcodes(self, start: str) -> list[PostalArea]:
        """Once all but the last two characters are typed."""
        rows = self._gazetteer.rows(_SECTORS, prefixes=to_json([start, start[:-1], start[:-2]]))
        keys = (code.code.replace(" ", "") for row in rows for code in Sector(*row).rows())
        wanted = [key for key in keys if key.startswith(start)][: _MOST_FOUND // 2]
        return [area for key in wanted for area in self._gazetteer.postal_areas(key)]


def _size(place: Place) -> float:
    return math.log(place.population + _UNKNOWN_POPULATION) - _AREA_DISCOUNT.get(place.placetype, 0)
