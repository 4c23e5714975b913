"""A point on a street, and how it was found."""

from typing import NamedTuple

import numpy as np

from resolver.geometry import Point, km_to_each
from resolver.records import ADDRESS, STREET
from resolver.streets.records import House, Street, postal_district

_ADDRESS_UNCERTAINTY_M = 15
_LEAST_STREET_UNCERTAINTY_M = 100
_SHARE_HELD = 0.9


class Spot(NamedTuple):
    layer: str
    street: Street
    lat: float
    lon: float
    uncertainty_m: float
    number: str = ""
    postcode: str = ""
    is_postcode_guessed: bool = False
    is_exact: bool = False
    crossing: Street | None = None


def house_spot(street: Street, house: House, is_exact: bool = True) -> Spot:
    postcode = house.postcode or house.guessed_postcode
    point = house.lat, house.lon
    return Spot(ADDRESS, street, *point, _ADDRESS_UNCERTAINTY_M, house.number, postcode, not house.postcode, is_exact)


def street_spot(parts: list[Street], district: str, is_exact: bool) -> Spot:
    """The point of the street that is nearest its middle: of the stretch in the district, if it has one."""
    street = max(parts, key=lambda part: (district in part.districts, part.house_count))
    lats, lons, postcodes = street.points()
    if district in street.districts and len(street.districts) > 1:
        inside = [index for index, code in enumerate(postcodes) if postal_district(code) == district]
        lats, lons, postcodes = lats[inside], lons[inside], [postcodes[index] for index in inside]
    middle = km_to_each(Point(float(np.median(lats)), float(np.median(lons))), lats, lons).argmin()
    point = Point(float(lats[middle]), float(lons[middle]))
    reach_m = 1000 * np.sort(km_to_each(point, lats, lons))[int(len(lats) * _SHARE_HELD)]
    # A street has no one full postcode, and may have several districts.
    districts = {postal_district(code) for code in postcodes} - {""}
    postcode = "" if len(districts) != 1 else max(postcodes) if len(set(postcodes)) == 1 else districts.pop()
    uncertainty_m = max(_LEAST_STREET_UNCERTAINTY_M, float(reach_m))
    return Spot(STREET, street, *point, uncertainty_m, postcode=postcode, is_exact=is_exact)
