"""Finds the places at a point: those whose polygons contain it, then the nearest towns."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from sqlalchemy import bindparam, select

from model_store.text.postcodes import postcode_key
from resolver.answers import describe_site
from resolver.extent import place_radius_km
from resolver.geometry import Box, Point, km_between, km_to_each
from resolver.match import Match
from resolver.records import COUNTRY, COUNTY, LOCALITY, NEIGHBOURHOOD, POSTALCODE, REGION, Place
from resolver.scope import UNFILTERED, Scope
from resolver.sites import lies_in
from resolver.store.box_index import OUTLINES, TOWNS, BoxIndex
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.store.postcode_points import PostcodePoints
from resolver.store.schema import listed, outlines, spr, to_json, to_sql

# The search widens in steps. Beyond the last lies open sea or wilderness, which gets no result.
_REACHES_KM = (12, 50, 200)
# Post offices and city districts are named only where no listed town is as near as this.
_LISTED_TOWN_KM = 5
_MOST_TOWNS_TRIED = 500
_LAYER_ORDER = (LOCALITY, NEIGHBOURHOOD, COUNTY, REGION, COUNTRY)
_CONTAINED_CONFIDENCE = 0.99
# At the town's own point. It halves at the town's radius.
_NEAREST_CONFIDENCE = 0.9
_IN_COUNTRIES = to_sql(select(spr.c.id).where(spr.c.id.in_(listed("ids")), spr.c.country.in_(listed("countries"))))
_OUTLINE = to_sql(
    select(*outlines.c["place_id", "postcode", "is_secondary", "area", "piece"]).where(outlines.c.id == bindparam("id"))
)


class Nearby(NamedTuple):
    """A place, and the distance to its point; 0 for a place that contains the point asked for."""

    match: Match
    distance_m: int


class ReverseGeocoder:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self.postcodes = PostcodePoints(gazetteer)
        self._towns = BoxIndex(gazetteer, TOWNS)
        self._outlines = BoxIndex(gazetteer, OUTLINES)

    def find(self, point: Point, limit: int, countries: frozenset[str], lang: str | None, scope: Scope) -> list[Nearby]:
        """Up to `limit` places, in `countries` if any are given."""
        containing, postcode = self.containing(point)
        containing = [place for place in containing if not countries or place.country in countries]
        # The point of a place that contains the point asked for may lie far off.
        around = [
            place for place in containing if scope.has_layer(place.layer) and (scope.holds(point) or scope.holds(place))
        ]
        nearest = [town for town in self.nearest_towns(point, limit, countries, scope) if town not in around]
        ranked = around + nearest
        if around and nearest and _stands_in_for(nearest[0], around[0], point):
            ranked.insert(0, ranked.pop(len(around)))

        found, ceiling = [], 1.0
        for place in ranked[:limit]:
            contains = place in around
            km = 0.0 if contains else km_between(point, place)
            # A town is no likelier than a nearer one.
            ceiling = ceiling if contains else min(ceiling, _nearest_confidence(place, km))
            confidence = _CONTAINED_CONFIDENCE if contains else ceiling
            match = describe_site(place, contains, confidence, lang, self._gazetteer)
            if contains and place.placetype == LOCALITY:
                match = match._replace(postcode=postcode)
            found.append(Nearby(match, round(km * 1000)))
        if scope.layers and len(found) < limit:
            found += [
                near
                for town in self.nearest_towns(point, 1, countries)
                for near in self._sites_of(
                    town, point, postcode, lang, scope.layers - {place.layer for place in around}
                )
                if scope.holds(point) or scope.holds(near.match)
            ]
        return found[:limit]

    def containing(self, point: Point) -> tuple[list[Place], str | None]:
        """The places around the point, the town first, and the postcode there."""
        hits = []
        # Both signs name the antimeridian, and a polygon touches it from one side.
        for lon in (-180, 180) if abs(point.lon) == 180 else (point.lon,):
            for outline_id in self._outlines.meeting(Box(lon, point.lat, lon, point.lat))["id"].tolist():
                [(place_id, postcode, is_secondary, area, piece)] = self._gazetteer.rows(_OUTLINE, id=outline_id)
                if shapely.intersects_xy(shapely.from_wkb(piece), lon, point.lat):
                    hits.append((is_secondary, area, place_id or 0, postcode or ""))
        hits.sort()
        places = dict.fromkeys(filter(None, (self._gazetteer.place(place_id) for _, _, place_id, _ in hits)))
        postcode = next((code for *_, code in hits if code), None)
        return sorted(places, key=lambda place: _LAYER_ORDER.index(place.layer)), postcode

    def _sites_of(
        self, town: Place, point: Point, postcode: str | None, lang: str | None, layers: frozenset[str]
    ) -> list[Nearby]:
        """The postcode at the point and the areas around its nearest town. They reach at least as far as that town."""
        gazetteer, km = self._gazetteer, km_between(point, town)
        sites: list[Place | PostalArea | None] = []
        if POSTALCODE in layers:
            coded = [
                area for area in gazetteer.postal_areas(postcode_key(postcode or "")) if area.country == town.country
            ]
            sites += coded or [self.postcodes.nearest(town.country, point)]
        sites += map(gazetteer.place, (town.county_id, town.region_id, gazetteer.country_ids.get(town.country)))
        confidence, beyond_m = _nearest_confidence(town, km), round(1000 * max(0, km - place_radius_km(town)))
        wanted = (site for site in sites if site and site.layer in layers)
        return [Nearby(describe_site(site, False, confidence, lang, gazetteer), beyond_m) for site in wanted]

    def nearest_towns(
        self, point: Point, limit: int, countries: frozenset[str] = frozenset(), scope: Scope = UNFILTERED
    ) -> list[Place]:
        if not (scope.has_layer(LOCALITY) or scope.has_layer(NEIGHBOURHOOD)):
            return []
        for reach_km in _REACHES_KM:
            nearest_first = self.nearest_town_ids(point, reach_km)
            tried = filter(None, map(self._gazetteer.place, self._in(nearest_first, countries)))
            towns = list(
                islice((town for town in tried if _is_on_land(town) and scope.admits(town.layer, town)), limit)
            )
            if len(towns) == limit:
                break
        return towns

    def nearest_town_ids(self, point: Point, reach_km: float) -> np.ndarray:
        near = self._towns.around(point, reach_km)
        ids, km = near["id"], km_to_each(point, near["south"], near["west"])
        is_listed = ids > 0
        wanted = km <= reach_km
        if (km[is_listed] <= _LISTED_TOWN_KM).any():
            wanted &= is_listed
        return ids[wanted][np.lexsort((ids[wanted], km[wanted]))]

    def _in(self, ids: np.ndarray, countries: frozenset[str]) -> list[int]:
        """The first of the towns that lie in the countries. Far down the list, postal towns are not worth the time."""
        if countries:
            ids = ids[(ids > 0) | (np.arange(len(ids)) < _MOST_TOWNS_TRIED)]
            inside = self._gazetteer.rows(_IN_COUNTRIES, ids=to_json(ids.tolist()), countries=to_json(list(countries)))
            ids = ids[np.isin(ids, [place_id for (place_id,) in inside])]
        return ids[:_MOST_TOWNS_TRIED].tolist()


def _is_on_land(town: Place) -> bool:
    """A post office in no region is likely a ship's or an army base's, far from its country."""
    return not (town.is_postal_town and town.region_id is None)


def _stands_in_for(town: Place, area: Place, point: Point) -> bool:
    """A town that has no polygon says more than the area around it, if the point is within its likely extent."""
    return lies_in(town, area) and km_between(point, town) <= place_radius_km(town)


def _nearest_confidence(town: Place, km: float) -> float:
    return _NEAREST_CONFIDENCE / (1 + (km / place_radius_km(town)) ** 2)
