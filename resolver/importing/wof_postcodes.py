"""Lays Who's On First's postcodes over those of GeoNames, which lend their towns and, to most, their points."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from model_store.text.postcodes import postcode_key
from resolver.importing.wof_records import WofPostcode
from resolver.records import WHOSONFIRST, Place, Postcode
from resolver.sectors import district_of


def overlay(
    rows: Iterable[Postcode], codes: Iterable[WofPostcode], town_of: Callable[[list[int]], Place | None]
) -> tuple[list[Postcode], list[WofPostcode]]:
    """The merged rows by key, and the codes that nothing can place."""
    by_key: dict[str, list[Postcode]] = defaultdict(list)
    for row in rows:
        by_key[postcode_key(row.code)].append(row)
    # Of several records of one code, the best comes last and stays.
    ranked = sorted(codes, key=lambda code: (code.point is not None, code.details.lastmodified, code.id))
    unplaced = []
    for key, code in {postcode_key(code.code): code for code in ranked}.items():
        town = town_of(code.details.town_ids)
        if lent := by_key.get(key) or _own_row(key, code, town):
            by_key[key] = [_as_wof(row, code, town) for row in lent]
        else:
            unplaced.append(code)
    return [row for key in sorted(by_key) for row in by_key[key]], unplaced


def _own_row(key: str, code: WofPostcode, town: Place | None) -> list[Postcode]:
    """A town's centre will do for an ordinary code, but a full one promises a street."""
    is_full = district_of(code.country, key) is not None
    point = code.point or (None if is_full else town)
    if point is None:
        return []
    return [Postcode(code.country, key if is_full else code.code, "", point.lat, point.lon)]


def _as_wof(row: Postcode, code: WofPostcode, town: Place | None) -> Postcode:
    point = code.point or row
    return row._replace(
        lat=point.lat,
        lon=point.lon,
        region_id=row.region_id or code.region_id,
        county_id=row.county_id or code.county_id,
        town_id=row.town_id or (town.id if town else None),
        source=WHOSONFIRST,
        source_id=code.id,
    )
