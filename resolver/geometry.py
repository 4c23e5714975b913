"""Distances and centres on the globe."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple, Protocol

import numpy as np

EARTH_DIAMETER_KM = 12742
KM_PER_DEGREE = 111.2
_RADIANS = math.pi / 180


class Located(Protocol):
    @property
    def lat(self) -> float: ...
    @property
    def lon(self) -> float: ...


class Point(NamedTuple):
    lat: float
    lon: float


class Box(NamedTuple):
    """In degrees."""

    west: float
    south: float
    east: float
    north: float

    @property
    def centre(self) -> Point:
        return Point((self.south + self.north) / 2, (self.west + self.east) / 2)

    def holds(self, point: Located) -> bool:
        return self.south <= point.lat <= self.north and self.west <= point.lon <= self.east


def km_per_degree_at(point: Located) -> np.ndarray:
    """Northwards and eastwards, to treat the ground near the point as flat."""
    return KM_PER_DEGREE * np.array([1, math.cos(math.radians(point.lat))])


def km_between(a: Located, b: Located) -> float:
    """The great-circle distance."""
    a_lat, b_lat = a.lat * _RADIANS, b.lat * _RADIANS
    north, east = math.sin((b_lat - a_lat) / 2), math.sin((b.lon - a.lon) * _RADIANS / 2)
    haversine = north * north + math.cos(a_lat) * math.cos(b_lat) * east * east
    return EARTH_DIAMETER_KM * math.asin(math.sqrt(haversine) if haversine < 1 else 1)


def km_to_each(origin: Located, lats: np.ndarray, lons: np.ndarray) -> np.ndarray:
    """`km_between` for arrays."""
    north = np.sin(np.radians(lats - origin.lat) / 2)
    east = np.sin(np.radians(lons - origin.lon) / 2)
    haversine = north * north + math.cos(math.radians(origin.lat)) * np.cos(np.radians(lats)) * east * east
    return EARTH_DIAMETER_KM * np.arcsin(np.sqrt(haversine.clip(0, 1)))


def boxes_around(point: Located, km: float) -> list[Box]:
    """Boxes that cover a circle: two where it crosses the antimeridian."""
    height = km / KM_PER_DEGREE
    south, north = point.lat - height, point.lat + height
    nearest_pole = max(-south, north)
    width = height / math.cos(math.radians(nearest_pole)) if nearest_pole < 90 else 180
    if width >= 180:
        return [Box(-180, south, 180, north)]
    turned = (Box(point.lon + turn - width, south, point.lon + turn + width, north) for turn in (-360, 0, 360))
    return [box for box in turned if box.west <= 180 and box.east >= -180]


def is_on_earth(lat: float, lon: float) -> bool:
    return abs(lat) <= 90 and abs(lon) <= 180


def median_point(points: Sequence[Located]) -> Point:
    """A centre that stray points do not move, also across the antimeridian."""
    first = points[0]
    if len(points) == 1:
        return Point(first.lat, first.lon)
    eastwards = sorted(points, key=lambda point: (point.lon - first.lon + 180) % 360)
    return Point(median_low(point.lat for point in points), eastwards[(len(points) - 1) // 2].lon)


def radius_km(centre: Located, points: Sequence[Located]) -> float:
    """The distance from `centre` that holds nine in ten of the points."""
    return sorted(km_between(centre, point) for point in points)[len(points) * 9 // 10]
