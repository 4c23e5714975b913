"""Estimates where a number lies that the street's data lacks."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise

from resolver.geometry import Point, km_between
from resolver.house_numbers import NO_VALUE, HouseNumber, read_number
from resolver.records import INTERPOLATION
from resolver.streets.records import Edge, House, NumberRange, Street, postal_district
from resolver.streets.spots import Spot

_MOST_HOUSES_PASSED = 300
_MOST_PAIRED = 8
# Neighbours further apart than this are more likely on two streets of one name.
_LONGEST_GAP_KM = 3.0
# A house stands back from the centre line.
_SETBACK_KM = 0.015
# Each uncertainty is a floor, plus a share of the stretch that the house must lie on.
_SIBLING_UNCERTAINTY_M = 30
_NEIGHBOURS_UNCERTAINTY = 8, 0.3
_RANGE_UNCERTAINTY = 80, 0.4


def interpolated_spot(parts: list[Street], number: str, district: str) -> Spot | None:
    """Beside a house of the same value, as 12 b is beside 12; else between neighbours; else along a number range."""
    asked = read_number(number)
    if asked.value == NO_VALUE:
        return None
    district = district if any(district in part.districts for part in parts) else ""
    spot = _beside_sibling(parts, asked, district) or _between_neighbours(parts, asked.value, district)
    spot = spot or _along_range(parts, asked.value, district) or _along_range(parts, asked.value, "")
    return spot._replace(number=number) if spot else None


def range_spot(street: Street, edge: Edge, numbers: NumberRange, value: int) -> Spot:
    """Each number has an equal stretch of the edge, and lies beside the middle of it."""
    share = (abs(value - numbers.first) + 1) / (abs(numbers.last - numbers.first) + 2)
    distances = [0.0, *accumulate(km_between(a, b) for a, b in pairwise(edge.points))]
    end = max(1, bisect_left(distances, share * distances[-1]))
    point = edge.points[0]
    if distances[-1]:
        a, b, km = edge.points[end - 1], edge.points[end], distances[end] - distances[end - 1]
        point = _between(a, b, (share * distances[-1] - distances[end - 1]) / km)
        turn, squeeze = numbers.side * _SETBACK_KM / km, math.cos(math.radians(a.lat))
        point = Point(point.lat + turn * (b.lon - a.lon) * squeeze, point.lon - turn * (b.lat - a.lat) / squeeze)
    return Spot(
        INTERPOLATION, street, *point, _uncertainty(_RANGE_UNCERTAINTY, distances[-1]), str(value), numbers.postcode
    )


def _beside_sibling(parts: list[Street], asked: HouseNumber, district: str) -> Spot | None:
    siblings = [(part, house) for part in parts for house in _buildings(iter(part.houses_at(asked.value)), district)]
    if not siblings:
        return None
    on_block = [(part, house._replace(value=read_number(house.number).second)) for part, house in siblings]
    if asked.second != NO_VALUE and (spot := _between_on_side(on_block, asked.second)):
        return spot
    # The one just before it in order, or else the first.
    ordered = sorted(siblings, key=lambda pair: read_number(pair[1].number).loose_key)
    before = [pair for pair in ordered if read_number(pair[1].number).loose_key <= asked.loose_key]
    street, house = before[-1] if before else ordered[0]
    spread_m = 1000 * max(km_between(house, other) for _, other in siblings)
    return _spot(street, Point(house.lat, house.lon), max(_SIBLING_UNCERTAINTY_M, spread_m), house)


def _between_neighbours(parts: list[Street], value: int, district: str) -> Spot | None:
    neighbours = [
        (part, house)
        for part in parts
        for houses in (part.houses_below(value), part.houses_above(value))
        for house in _nearest_on_side(houses, value, district)
    ]
    return _between_on_side(neighbours, value)


def _between_on_side(houses: list[tuple[Street, House]], value: int) -> Spot | None:
    on_side = [(street, house) for street, house in houses if house.value >= 0 and house.value % 2 == value % 2]
    below = sorted((pair for pair in on_side if pair[1].value < value), key=lambda pair: -pair[1].value)[:_MOST_PAIRED]
    above = sorted(house for _, house in on_side if house.value > value)[:_MOST_PAIRED]
    pairs = [
        (high.value - low.value, km_between(low, high), street, low, high) for street, low in below for high in above
    ]
    if not pairs:
        return None
    steps, km, street, low, high = min(pairs, key=lambda pair: pair[:2])
    if km > _LONGEST_GAP_KM:
        return None
    share = (value - low.value) / steps
    return _spot(
        street, _between(low, high, share), _uncertainty(_NEIGHBOURS_UNCERTAINTY, km), low if share <= 0.5 else high
    )


def _nearest_on_side(houses: Iterator[House], value: int, district: str) -> list[House]:
    """The houses of the first value on the same side. There may be several, such as 12 and 12 b."""
    nearest: list[House] = []
    for house in _buildings(houses, district):
        if nearest and house.value != nearest[0].value:
            break
        if house.value % 2 == value % 2:
            nearest.append(house)
    return nearest


def _buildings(houses: Iterator[House], district: str) -> Iterator[House]:
    for house in islice(houses, _MOST_HOUSES_PASSED):
        if not house.unit and (not district or postal_district(house.postcode) in (district, "")):
            yield house


def _along_range(parts: list[Street], value: int, district: str) -> Spot | None:
    """A range of the number's own side comes first, then the narrowest."""
    holding = [
        (value % 2 not in (numbers.first % 2, numbers.last % 2), abs(numbers.last - numbers.first), part, edge, numbers)
        for part in parts
        for edge in part.edges
        for numbers in edge.ranges
        if min(numbers[:2]) <= value <= max(numbers[:2]) and district in ("", numbers.postcode)
    ]
    return range_spot(*min(holding, key=lambda found: found[:2])[2:], value) if holding else None


def _spot(street: Street, point: Point, uncertainty_m: float, neighbour: House) -> Spot:
    postcode = neighbour.postcode or neighbour.guessed_postcode
    return Spot(INTERPOLATION, street, *point, uncertainty_m, "", postcode, not neighbour.postcode)


def _between(a: Point | House, b: Point | House, share: float) -> Point:
    return Point(a.lat + share * (b.lat - a.lat), a.lon + share * (b.lon - a.lon))


def _uncertainty(rule: tuple[float, float], km: float) -> float:
    return rule[0] + rule[1] * km * 1000
