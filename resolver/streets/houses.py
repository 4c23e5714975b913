"""Finds the houses of a street that have an asked number."""

from itertools import islice

from model_store.text.postcodes import postcode_key
from resolver.geometry import km_between
from resolver.house_numbers import NO_VALUE, HouseNumber, read_number, unit_key
from resolver.streets.records import SAME_HOUSE_KM, House, Street, postal_district
from resolver.streets.spots import Spot, house_spot

_MOST_HOUSES = 5
_RANGES_TRIED = 4
# There "12-14" is flat 14 of house 12.
_NO_RANGES = frozenset({"NL"})

_Found = list[tuple[Street, House]]


def house_spots(parts: list[Street], asked: HouseNumber, unit: str, postcode: str) -> list[Spot]:
    """One for each building. Those with the postcode rule out the others."""
    found, is_exact = _numbered(parts, asked)
    if postcode and len(found) > 1:
        key, district = postcode_key(postcode), postal_district(postcode)
        in_district = [pair for pair in found if postal_district(pair[1].postcode) == district] or found
        with_code = [pair for pair in in_district if postcode_key(pair[1].postcode) == key]
        found = _doors(with_code, unit) or _doors(in_district, unit) or _doors(found, unit)
    else:
        found = _doors(found, unit)
    spots: list[Spot] = []
    for street, house in found:
        if len(spots) < _MOST_HOUSES and all(km_between(house, spot) > SAME_HOUSE_KM for spot in spots):
            spots.append(house_spot(street, house, is_exact))
    return spots


def _doors(found: _Found, unit: str) -> _Found:
    """The unit's own point if it has one, and otherwise the buildings'."""
    own = [pair for pair in found if pair[1].unit and unit_key(pair[1].unit) == unit_key(unit)] if unit else []
    return own or [pair for pair in found if not pair[1].unit]


def _numbered(parts: list[Street], asked: HouseNumber) -> tuple[_Found, bool]:
    """The houses, and whether they are all that was asked for: of "12-14" there may be only 12."""
    same = [(street, house, read_number(house.number)) for street in parts for house in street.houses_at(asked.value)]
    found = [(street, house) for street, house, number in same if number.key == asked.key]
    found = found or [(street, house) for street, house, number in same if number.loose_key == asked.loose_key]
    if found or parts[0].zone.country in _NO_RANGES:
        return found, True
    if asked.last != asked.value and not any(_is_block(street, asked.value) for street in parts):
        for end in asked.value, asked.last:
            if found := [(s, house) for s in parts for house in s.houses_at(end) if house.number == str(end)]:
                return found, False
    return [(street, house) for street in parts for house in _ranges_around(street, asked)], True


def _ranges_around(street: Street, asked: HouseNumber) -> list[House]:
    """For 14, the house "12-16"."""
    if asked.key != str(asked.value):
        return []
    near = [*street.houses_at(asked.value), *islice(street.houses_below(asked.value), _RANGES_TRIED)]
    return [
        house
        for house in near
        if house.value < (last := read_number(house.number).last) >= asked.value
        and (asked.value == last or house.value % 2 == asked.value % 2)
        and not _is_block(street, house.value)
    ]


def _is_block(street: Street, value: int) -> bool:
    """Whether the value names a block of houses, such as "31-01" and "31-15", rather than the start of a range."""
    return len({read_number(house.number).second for house in street.houses_at(value)} - {NO_VALUE}) > 1
