"""Finds the postcode whose centre is nearest to a point."""

import math
from functools import lru_cache

import numpy as np
from sqlalchemy import bindparam, select

from resolver.geometry import Located
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.store.schema import constant, postcodes, to_sql

_TILE_MARGIN_DEGREES = 0.5
_CACHED_TILES = 2048
# No index serves the scan of a country, which takes a tenth of a second.
_CACHED_COUNTRIES = 128
_POINTS = to_sql(
    select(*postcodes.c["key", "latitude", "longitude"]).where(
        postcodes.c.country == bindparam("country"),
        postcodes.c.latitude.is_not(None),
        postcodes.c.code.not_like(constant("%CEDEX%")),
    )
)
_POINT = np.dtype([("key", "S12"), ("lat", "<f4"), ("lon", "<f4")])


class PostcodePoints:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._of_country = lru_cache(_CACHED_COUNTRIES)(self._read)
        self._tile = lru_cache(_CACHED_TILES)(self._cut_tile)

    def nearest(self, country: str, point: Located) -> PostalArea | None:
        """Of the ordinary postcodes, not the full ones."""
        near = self._tile(country, math.floor(point.lat), math.floor(point.lon))
        if not len(near):
            return None
        distances = np.hypot(near["lat"] - point.lat, (near["lon"] - point.lon) * math.cos(math.radians(point.lat)))
        areas = self._gazetteer.postal_areas(near["key"][distances.argmin()].decode())
        return next((area for area in areas if area.country == country), None)

    def _cut_tile(self, country: str, south: int, west: int) -> np.ndarray:
        """The postcodes in and around one square degree."""
        points, reach = self._of_country(country), 0.5 + _TILE_MARGIN_DEGREES
        return points[(abs(points["lat"] - south - 0.5) <= reach) & (abs(points["lon"] - west - 0.5) <= reach)]

    def _read(self, country: str) -> np.ndarray:
        return np.array(self._gazetteer.rows(_POINTS, country=country), _POINT)
