"""Merges the rows of one street that stand for one door."""

from collections import Counter, defaultdict

from resolver.geometry import Point, km_between, median_point
from resolver.house_numbers import read_number, unit_key
from resolver.importing.address_staging import HouseRow
from resolver.streets.records import SAME_HOUSE_KM, House

# A unit further than this from its building's point keeps its own.
_SAME_DOOR_KM = 0.012
_RECENT_HOUSES = 8


def merged_houses(rows: list[HouseRow], skipped: Counter[str]) -> list[House]:
    """Sorted by number."""
    by_number: dict[str, list[House]] = defaultdict(list)
    for row in rows:
        number = read_number(row[0])
        by_number[number.key].append(House(number.value, *row))
    if unnumbered := len(by_number.get("", ())):
        skipped["address with no house number (its street is kept)"] += unnumbered
    houses = []
    for key, same in by_number.items():
        houses += same if len(same) == 1 and not same[0].unit else _doors(same, skipped if key else Counter())
    return sorted(houses)


def _doors(same: list[House], skipped: Counter[str]) -> list[House]:
    """One house for each building, and one for each unit that lies apart from it."""
    centre = median_point(same)
    # A row with no unit is the building's own. Failing that, the most central unit stands for it.
    same.sort(key=lambda house: (bool(house.unit), not house.postcode, km_between(house, centre), house))
    buildings: list[House] = []
    units: dict[tuple[str, Point], House] = {}
    for house in same:
        km, building = min(
            ((km_between(house, other), other) for other in buildings[-_RECENT_HOUSES:]), default=(0, None)
        )
        if building is None or (km > SAME_HOUSE_KM and not house.unit):
            buildings.append(house._replace(unit=""))
        elif not house.unit:
            skipped["duplicate address"] += 1
        elif km <= _SAME_DOOR_KM:
            skipped["unit at its building's point (the building is kept)"] += 1
        elif units.setdefault((unit_key(house.unit), Point(building.lat, building.lon)), house) is not house:
            skipped["duplicate address"] += 1
    return buildings + list(units.values())
