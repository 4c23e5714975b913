"""How far a place reaches: the radius that holds about nine in ten of its addresses."""

import math

from resolver.records import LOCALITY, Place
from resolver.store.gazetteer import PostalArea

_VILLAGE_KM = 4.0
_KM_PER_ROOT_INHABITANT = 0.008
_SMALLEST_AREA_KM = 10.0
# Beyond the spread of its rows. Postcodes are smaller in cities.
_RURAL_POSTCODE_KM = 6.5
_CITY_POSTCODE_KM = 4.5
_CITY_POPULATION = 100_000
# A full code covers a street or so, but in rural Canada a whole village and its farms.
_FULL_POSTCODE_KM = 0.2
_FULL_CANADIAN_POSTCODE_KM = 3.0
_NEIGHBOURHOOD_KM = 2.0


def place_radius_km(place: Place) -> float:
    if place.town_id:
        return _NEIGHBOURHOOD_KM
    if place.placetype == LOCALITY:
        return _VILLAGE_KM + _KM_PER_ROOT_INHABITANT * math.sqrt(place.population)
    return max(place.radius_km or 0, _SMALLEST_AREA_KM)


def postcode_radius_km(area: PostalArea, town: Place | None) -> float:
    if area.is_full:
        return _FULL_CANADIAN_POSTCODE_KM if area.country == "CA" else _FULL_POSTCODE_KM
    in_city = town is not None and town.population >= _CITY_POPULATION
    return math.hypot(area.radius_km, _CITY_POSTCODE_KM if in_city else _RURAL_POSTCODE_KM)
