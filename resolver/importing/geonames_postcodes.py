"""Postcodes from GeoNames' postal files, joined to known regions and counties.

The postal files number areas in their own way, so each postal area becomes the area in which its known towns lie.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from resolver.importing.town_finder import TownFinder
from resolver.records import Name, Place, Postcode
from resolver.sources.geonames import AreaRow, PostalRow

# The share of a postal area's towns that must lie in one area for the two to be the same.
_MAJORITY = 2 / 3

# A postal area's path ("DE.SN"), name and code.
_PostalArea = tuple[str, str, str]


def import_postcodes(
    postal_rows: Iterable[PostalRow], places: list[Place], areas: Iterable[AreaRow]
) -> tuple[list[Place], list[Postcode]]:
    """The places, with the names and codes that the post gives their areas, and the postcodes."""
    rows = list(dict.fromkeys(postal_rows))
    known_ids = {place.id for place in places}
    ids_by_path = {area.path: area.id for area in areas if area.id in known_ids}
    area_ids = _join_areas(rows, TownFinder(places), ids_by_path)
    postcodes = [as_postcode(row, area_ids.get(_region(row)), area_ids.get(_county(row))) for row in rows]

    postal_areas: dict[int, list[_PostalArea]] = defaultdict(list)
    for area, area_id in area_ids.items():
        postal_areas[area_id].append(area)
    return [_with_postal_names(place, postal_areas.get(place.id, [])) for place in places], postcodes


def _region(row: PostalRow) -> _PostalArea:
    return f"{row.country}.{row.admin1}", row.admin1_name, row.admin1


def _county(row: PostalRow) -> _PostalArea:
    return f"{row.country}.{row.admin1}.{row.admin2}", row.admin2_name, row.admin2


def as_postcode(row: PostalRow, region_id: int | None = None, county_id: int | None = None) -> Postcode:
    return Postcode(row.country, row.code, _place_name(row), row.lat, row.lon, region_id, county_id)


def _place_name(row: PostalRow) -> str:
    """Singapore's rows name streets, and Japan's rows in Japanese script name firms."""
    if row.country == "SG":
        return "Singapore"
    if row.country == "JP" and not row.place_name[:1].isascii():
        return row.admin2_name.rpartition(" ")[0]
    return row.place_name


def _join_areas(rows: list[PostalRow], finder: TownFinder, ids_by_path: Mapping[str, int]) -> dict[_PostalArea, int]:
    votes: dict[_PostalArea, Counter[int | None]] = defaultdict(Counter)
    for row in {(_county(row), row.admin1_name, row.place_name): row for row in rows}.values():
        region_votes, county_votes = votes[_region(row)], votes[_county(row)]
        if town := finder.find(as_postcode(row)):
            region_votes[town.region_id] += 1
            county_votes[town.county_id] += 1
    winners = {area: _winner(tally, ids_by_path.get(area[0])) for area, tally in votes.items() if area[1]}
    return {area: winner for area, winner in winners.items() if winner}


def _winner(tally: Counter[int | None], id_by_path: int | None) -> int | None:
    if not tally or (id_by_path and tally[id_by_path]):
        return id_by_path
    [(leader, count)] = tally.most_common(1)
    return leader if count >= _MAJORITY * tally.total() else None


def _with_postal_names(place: Place, postal_areas: list[_PostalArea]) -> Place:
    if len({name for _, name, _ in postal_areas}) != 1:
        return place
    _, name, code = postal_areas[0]
    is_new = name != place.name and all(name != other.text for other in place.names)
    is_written = code.isalpha() and len(code) > 1 and code not in place.codes
    return place._replace(names=place.names + (Name(name),) * is_new, codes=place.codes + (code,) * is_written)
