"""Polygons: from GeoJSON to small valid pieces, none of which crosses the antimeridian."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.affinity import translate

from resolver.geometry import Point

_MOST_VERTICES = 1_000
# Stops the halving of a knot of vertices.
_SMALLEST_DEGREES = 1e-4
_SAMPLED_VERTICES = 100


class Outline(NamedTuple):
    """`pieces` are WKB. `area` is in square degrees, and `rim` is a sample of the largest polygon's edge."""

    pieces: list[bytes]
    area: float
    bounds: tuple[float, float, float, float]
    rim: list[Point]


def outline_of(geometry: dict[str, Any]) -> Outline | None:
    """None for a point, a line or a polygon without area. Raises ValueError for malformed coordinates."""
    kind = geometry.get("type")
    if kind not in ("Polygon", "MultiPolygon"):
        return None
    try:
        listed = [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"]
        polygons = [part for rings in listed if rings for part in _valid_parts(rings)]
        pieces = [piece for polygon in polygons for part in _within_one_turn(polygon) for piece in _pieces(part)]
    except (LookupError, TypeError, shapely.errors.ShapelyError) as error:
        raise ValueError("malformed polygon") from error
    if not pieces:
        return None
    areas = shapely.area(polygons)
    edge = shapely.get_coordinates(polygons[areas.argmax()].exterior)
    rim = [Point(lat, lon) for lon, lat in edge[:: len(edge) // _SAMPLED_VERTICES + 1].tolist()]
    west, south, east, north = shapely.total_bounds(pieces).tolist()
    return Outline(shapely.to_wkb(pieces).tolist(), float(areas.sum()), (west, south, east, north), rim)


def _valid_parts(rings: list[Any]) -> list[shapely.Polygon]:
    shell, *holes = arrays = [np.array(ring, float)[:, :2] for ring in rings]
    # An edge from 179 to -179 takes the short way. One from 180 to -180 runs along a pole.
    jumps = np.abs(np.diff(shell[:, 0]))
    if ((jumps > 180) & (jumps < 359.99)).any():
        for ring in arrays:
            ring[ring[:, 0] < 0, 0] += 360
    polygon = shapely.Polygon(shell, holes)
    return _polygons(polygon if polygon.is_valid else shapely.make_valid(polygon))


def _polygons(shape: shapely.Geometry) -> list[shapely.Polygon]:
    if isinstance(shape, shapely.Polygon):
        return [shape] if shape.area else []
    return [polygon for part in getattr(shape, "geoms", ()) for polygon in _polygons(part)]


def _within_one_turn(polygon: shapely.Polygon) -> list[shapely.Polygon]:
    west, _, east, _ = polygon.bounds
    if west >= -180 and east <= 180:
        return [polygon]
    world = shapely.box(-180, -90, 180, 90)
    return [part for turn in (-360, 0, 360) for part in _polygons(translate(polygon, turn) & world)]


def _pieces(polygon: shapely.Polygon) -> Iterator[shapely.Polygon]:
    west, south, east, north = polygon.bounds
    if shapely.get_num_coordinates(polygon) <= _MOST_VERTICES or max(east - west, north - south) < _SMALLEST_DEGREES:
        yield polygon
        return
    if east - west > north - south:
        middle = (west + east) / 2
        halves = (west, south, middle, north), (middle, south, east, north)
    else:
        middle = (south + north) / 2
        halves = (west, south, east, middle), (west, middle, east, north)
    for half in halves:
        for part in _polygons(polygon & shapely.box(*half)):
            yield from _pieces(part)
