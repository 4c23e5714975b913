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


def place_radius_km(place: Place) -> float:
    if place.placetype == LOCALITY:
        return _VILLAGE_KM + _KM_PER_ROOT_INHABITANT * math.sqrt(place.population)
    return max(place.radius_km or 0, _SMALLEST_AREA_KM)


def postcode_radius_km(area: PostalArea, town: Place | None) -> float:
    in_city = town is not None and town.population >= _CITY_POPULATION
    return math.hypot(area.radius_km, _CITY_POSTCODE_KM if in_city else _RURAL_POSTCODE_KM)
