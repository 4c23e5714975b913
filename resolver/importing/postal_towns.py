"""Gives every postcode row a town, making towns of the place names that no source knows otherwise."""

from collections import defaultdict
from collections.abc import Iterable

from resolver.geometry import km_between, median_point
from resolver.importing.town_finder import TownFinder, town_name
from resolver.keys import name_key
from resolver.records import LOCALITY, Place, Postcode

# Rows of one name and region that lie further apart than this are different towns.
_SAME_TOWN_KM = 20


def link_towns(
    places: list[Place], postcodes: Iterable[Postcode], lowest_id: int = 0
) -> tuple[list[Place], list[Postcode]]:
    """The places and then new postal towns, with ids below `lowest_id`; and the sorted postcodes with their towns."""
    finder = TownFinder(places)
    linked: list[Postcode] = []
    postal_names: dict[int, set[str]] = defaultdict(set)
    unknown: list[Postcode] = []
    for row in sorted(postcodes, key=_postal_order):
        if town := finder.find(row):
            linked.append(row._replace(town_id=town.id))
            postal_names[town.id].add(town_name(row.place_name))
        elif name_key(row.place_name):
            unknown.append(row)
        else:
            linked.append(row._replace(town_id=None))

    places = [_preferring(place, postal_names[place.id]) if place.id in postal_names else place for place in places]
    groups = _group_by_town(unknown)
    for town_id, rows in enumerate(groups, lowest_id - len(groups)):
        places.append(_postal_town(town_id, rows))
        linked += [row._replace(town_id=town_id) for row in rows]
    return places, sorted(linked, key=_postal_order)


def _postal_order(row: Postcode) -> tuple[str, str, str, float, float]:
    return row.country, row.code, row.place_name, row.lat, row.lon


def _preferring(town: Place, postal_names: set[str]) -> Place:
    """The name that the post uses ("München") is as good as the main one ("Munich")."""
    names = tuple(name._replace(preferred=True) if name.text in postal_names else name for name in town.names)
    return town._replace(names=names)


def _group_by_town(rows: list[Postcode]) -> list[list[Postcode]]:
    groups: list[list[Postcode]] = []
    namesakes: dict[tuple[str, int | None, str], list[list[Postcode]]] = defaultdict(list)
    for row in rows:
        rivals = namesakes[row.country, row.region_id, name_key(town_name(row.place_name))]
        group = next((group for group in reversed(rivals) if km_between(group[0], row) <= _SAME_TOWN_KM), None)
        if group is None:
            group = []
            rivals.append(group)
            groups.append(group)
        group.append(row)
    return groups


def _postal_town(town_id: int, rows: list[Postcode]) -> Place:
    first, (lat, lon) = rows[0], median_point(rows)
    name = town_name(first.place_name)
    return Place(
        town_id, LOCALITY, name, first.country, lat, lon, 0, first.region_id, first.county_id, source=first.source
    )
