"""Finds the addresses and streets nearest to a point."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import shapely

from resolver.geometry import Located, km_per_degree_at, km_to_each
from resolver.store.street_index import StreetIndex
from resolver.streets.interpolation import range_spot
from resolver.streets.records import LEFT, RIGHT, Street
from resolver.streets.spots import Spot, house_spot, street_spot

# Units of one building share their label, so some spare houses are read.
_SPARE_HOUSES = 40


class NearSpot(NamedTuple):
    km: float
    spot: Spot


Finder = Callable[[Street, Located, int], Iterable[NearSpot]]


def nearest_spots(index: StreetIndex, point: Located, km: float, limit: int, find: Finder) -> list[NearSpot]:
    """What `find` offers on the streets within reach, the nearest first."""
    found: list[NearSpot] = []
    for box_km, street in index.streets_around(point, km):
        if len(found) == limit and box_km > found[-1].km:
            break
        found += (near for near in find(street, point, limit) if near.km <= km)
        found = sorted(found, key=lambda near: near.km)[:limit]
    return found


def near_houses(street: Street, point: Located, limit: int) -> list[NearSpot]:
    distances = km_to_each(point, *street.house_points())
    by_number: dict[str, NearSpot] = {}
    for index in distances.argsort()[: limit + _SPARE_HOUSES].tolist():
        house = street.house(index)
        if house.number and len(by_number) < limit:
            by_number.setdefault(house.number, NearSpot(float(distances[index]), house_spot(street, house)))
        if len(by_number) == limit:
            break
    return list(by_number.values())


def near_numbers(street: Street, point: Located, _: int) -> list[NearSpot]:
    """The number that the nearest range has beside the point. The distance is that to the street's centre line."""
    edges = [edge for edge in street.edges if edge.ranges and len(edge.points) > 1]
    if not edges:
        return []
    scale = km_per_degree_at(point)
    # Kilometres north and east of the point.
    lines = [shapely.LineString((np.array(edge.points) - (point.lat, point.lon)) * scale) for edge in edges]
    distances = shapely.distance(lines, shapely.Point(0, 0))
    edge, line = edges[distances.argmin()], lines[distances.argmin()]
    share = line.project(shapely.Point(0, 0), normalized=True) if line.length else 0
    (north, east), (next_north, next_east) = (
        line.interpolate(min(max(at, 0), 1), normalized=True).coords[0] for at in (share - 0.01, share + 0.01)
    )
    side = LEFT if east * next_north - north * next_east > 0 else RIGHT
    numbers = max(edge.ranges, key=lambda numbers: numbers.side == side)
    value = numbers.first + 2 * int(share * (numbers.last - numbers.first) / 2)
    return [NearSpot(float(distances.min()), range_spot(street, edge, numbers, value))]


def near_street(street: Street, point: Located, _: int) -> list[NearSpot]:
    lats, lons, _postcodes = street.points()
    return [NearSpot(float(km_to_each(point, lats, lons).min()), street_spot([street], "", is_exact=True))]
