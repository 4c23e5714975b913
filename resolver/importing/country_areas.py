"""One country's own record, regions and counties, from all sources; and which of them a point lies in."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import TypeVar

import shapely

from resolver.importing.merging import inheriting
from resolver.importing.staging import Origin, Staged, Staging
from resolver.importing.twins import usual_keys
from resolver.keys import name_key
from resolver.records import COUNTRY, COUNTY, REGION, Place, Postcode

Housed = TypeVar("Housed", Place, Postcode)


class CountryAreas:
    """`kept` holds the areas that stay by id, the country first."""

    def __init__(self, staging: Staging, country: str, skipped: Counter[str]) -> None:
        self.kept: dict[int | None, Staged] = {}
        self._successor_ids: dict[int | None, int] = {}
        # The ids of the kept areas, by their GeoNames id, by their placetype and keys, and by COUNTRY.
        self._known: dict[object, list[int]] = defaultdict(list)
        for area in sorted(staging.places(country, towns=False), key=_precedence):
            place = area.place
            if twin := self._twin(area):
                self._merge(twin, area)
            elif place.placetype == COUNTRY and COUNTRY in self._known:
                skipped["second record of a country"] += 1
            elif not staging.is_replaced(country, place.placetype, area.origin) and not _is_now_a_town(area, staging):
                self._keep(area)
        for area_id, area in self.kept.items():
            self.kept[area_id] = area._replace(place=self._with_parent(area.place))

    def housed(self, item: Housed) -> Housed:
        """A town or postcode with ids of areas that stay."""
        region_id, county_id = self._area_id(REGION, item.region_id, item), self._area_id(COUNTY, item.county_id, item)
        if (region_id, county_id) == (item.region_id, item.county_id):
            return item
        return item._replace(region_id=region_id, county_id=county_id)

    def _keep(self, area: Staged) -> None:
        place = area.place
        self.kept[place.id] = area
        is_country = [COUNTRY] * (place.placetype == COUNTRY)
        for mark in (area.geonames_id, *is_country, *((place.placetype, key) for key in usual_keys(area))):
            self._known[mark].append(place.id)

    def _twin(self, area: Staged) -> Staged | None:
        """The same area in a later source. Many counties share a name, so only a unique one tells."""
        place = area.place
        marks = [area.geonames_id, COUNTRY if place.placetype == COUNTRY else (place.placetype, name_key(place.name))]
        for mark in filter(None, marks):
            later = [self.kept[other] for other in self._known.get(mark, ()) if self.kept[other].origin > area.origin]
            if len(later) == 1 and (mark in (COUNTRY, area.geonames_id) or _is_free_for(later[0], area)):
                return later[0]
        return None

    def _merge(self, twin: Staged, area: Staged) -> None:
        place = inheriting(twin.place, area.place)
        if twin.origin == Origin.GEONAMES:
            # Its point and size come from its towns, of which a new file may have few.
            place = area.place._replace(id=place.id, name=place.name, names=place.names, codes=place.codes)
        self.kept[place.id] = twin._replace(place=place)
        if place.placetype == area.place.placetype:
            self._successor_ids[area.place.id] = place.id

    def _with_parent(self, area: Place) -> Place:
        region_id = self._area_id(REGION, area.region_id, area) if area.placetype == COUNTY else None
        if area.placetype == REGION and area.region_id in self.kept and _is_macroregion(self.kept[area.region_id]):
            region_id = area.region_id
        return area._replace(region_id=region_id, county_id=None)

    def _area_id(self, placetype: str, stated_id: int | None, item: Place | Postcode) -> int | None:
        """Sources divide a country differently, so a polygon tells more than a twin."""
        if stated_id in self.kept and self.kept[stated_id].place.placetype == placetype:
            return stated_id
        pieces, ids = self._polygons[placetype]
        if ids and len(found := pieces.query(shapely.Point(item.lon, item.lat), "intersects")):
            return ids[found.min()]
        return self._successor_ids.get(stated_id)

    @cached_property
    def _polygons(self) -> dict[str, tuple[shapely.STRtree, list[int]]]:
        polygons = {}
        for placetype in (REGION, COUNTY):
            owned = [
                (piece, area.place.id)
                for area in self.kept.values()
                if area.details and area.details.placetype == placetype and area.details.outline
                for piece in area.details.outline.pieces
            ]
            tree = shapely.STRtree([shapely.from_wkb(piece) for piece, _ in owned])
            polygons[placetype] = tree, [area_id for _, area_id in owned]
        return polygons


def _precedence(area: Staged) -> tuple[bool, int, bool, int]:
    is_dependency = area.details is not None and area.details.placetype == "dependency"
    return area.place.placetype != COUNTRY, -area.origin, is_dependency, area.place.id


def _is_macroregion(area: Staged) -> bool:
    return area.details is not None and area.details.placetype == "macroregion"


def _is_free_for(namesake: Staged, area: Staged) -> bool:
    """A county that claims another GeoNames id is another county."""
    return namesake.geonames_id is None or (namesake.origin == Origin.WOF and area.place.placetype == REGION)


def _is_now_a_town(area: Staged, staging: Staging) -> bool:
    return area.origin == Origin.EMBEDDED and staging.place((Origin.GEONAMES, area.place.id)) is not None
