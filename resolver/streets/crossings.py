"""Finds where two streets meet."""

import math

import numpy as np
import shapely

from resolver.geometry import km_per_degree_at
from resolver.records import INTERSECTION
from resolver.streets.records import Street
from resolver.streets.spots import Spot

# Corner houses lie a block's depth apart at most, and further in the country. Centre lines meet.
_WIDEST_GAP_KM = 0.25
_WIDEST_GAP_OF_LINES_KM = 0.03
_LEAST_UNCERTAINTY_M = 20
_LEAST_UNCERTAINTY_OF_HOUSES_M = 45
# Of houses, the nearest pair stands on one corner. Pairs nearly as near stand on the others.
_CORNER_MARGIN_KM = 0.015
_BEARING_KM = 0.2
_LEAST_ELONGATION = 2
_PARALLEL_COSINE = math.cos(math.radians(15))
_LEAST_OVERLAP_KM = 0.03


def crossing_spot(first: list[Street], second: list[Street]) -> Spot | None:
    """Where their centre lines touch, or else where their houses come closest."""
    if first[0].reading.identity == second[0].reading.identity:
        return None
    has_lines = all(any(part.edges for part in parts) for parts in (first, second))
    scale = km_per_degree_at(first[0].centre)
    own, other = (_points(parts, has_lines) * scale for parts in (first, second))
    widest = _WIDEST_GAP_OF_LINES_KM if has_lines else _WIDEST_GAP_KM
    tree = shapely.STRtree(shapely.points(other))
    pairs, gaps = tree.query_nearest(shapely.points(own), widest, return_distance=True, all_matches=False)
    if not len(gaps):
        return None
    middles = (own[pairs[0]] + other[pairs[1]]) / 2
    gap, nearest = gaps.min(), middles[gaps.argmin()]
    if not has_lines:
        if _are_parallel(own, other, nearest, _BEARING_KM + gap):
            return None
        corners = (gaps <= gap + _CORNER_MARGIN_KM) & (np.hypot(*(middles - nearest).T) <= gap + 2 * _CORNER_MARGIN_KM)
        nearest = middles[corners].mean(axis=0)
    uncertainty_m = max(_LEAST_UNCERTAINTY_M if has_lines else _LEAST_UNCERTAINTY_OF_HOUSES_M, 1000 * float(gap))
    lat, lon = (nearest / scale).tolist()
    return Spot(INTERSECTION, first[0], lat, lon, uncertainty_m, is_exact=True, crossing=second[0])


def _are_parallel(own: np.ndarray, other: np.ndarray, at: np.ndarray, reach_km: float) -> bool:
    """Whether both streets run on the same way near a point. The backs of their houses may touch all along."""
    bearings = []
    for points in own, other:
        near = points[np.hypot(*(points - at).T) <= reach_km]
        _, (length, *breadth), axes = np.linalg.svd(near - near.mean(axis=0), full_matrices=False)
        if length <= _LEAST_ELONGATION * sum(breadth):
            return False
        bearings.append(axes[0])
    # A street that only changes its name goes on from the other's end.
    along = [(points[np.hypot(*(points - at).T) <= reach_km] - at) @ bearings[0] for points in (own, other)]
    overlap_km = min(side.max() for side in along) - max(side.min() for side in along)
    return abs(bearings[0] @ bearings[1]) >= _PARALLEL_COSINE and overlap_km > _LEAST_OVERLAP_KM


def _points(parts: list[Street], of_lines: bool) -> np.ndarray:
    return np.concatenate([np.column_stack(part.points()[:2]) for part in parts if part.edges or not of_lines])
