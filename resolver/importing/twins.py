"""Finds the records that stand for one town: in two sources, or twice in Who's On First."""

from collections import defaultdict, deque
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Column, MetaData, Table, select
from sqlalchemy.types import NUMERIC, Text

from resolver.geometry import KM_PER_DEGREE, km_between
from resolver.importing.staging import Origin, Ref, Staged, Staging
from resolver.keys import name_key
from resolver.records import LOCALITY, RANKED_AS
from resolver.store.schema import insert_sql, to_sql
from resolver.store.writer import create_tables

# How far apart namesakes may lie and be one town: if they claim one GeoNames id, come from two sources, or neither.
_SAME_ID_KM = 25
_TWO_SOURCES_KM = 10
_ONE_SOURCE_KM = 2
_PLACETYPES_BEST_FIRST = [LOCALITY, *RANKED_AS]


class _Naming(NamedTuple):
    """One usual name of a town, and what decides whether it is another's twin."""

    country: str
    key: str
    lat: float
    lon: float
    is_main: bool
    geonames_id: str | None
    region_id: int | None
    reach_km: float
    origin: int
    placetype_rank: int
    area: float
    population: int
    name_count: int
    id: int

    @property
    def standing(self) -> tuple[float, ...]:
        """Of two twins, the higher stays."""
        return self.origin, -self.placetype_rank, self.area, self.population, self.name_count, -self.id


_TEXT_FIELDS = ("country", "key", "geonames_id")
_metadata = MetaData()
_namings = Table("namings", _metadata, *[Column(f, Text if f in _TEXT_FIELDS else NUMERIC) for f in _Naming._fields])
_ADD = insert_sql(_namings)
_IN_ORDER = to_sql(select(_namings).order_by(*_namings.c["country", "key", "lat"]))


def usual_keys(staged: Staged) -> set[str]:
    place = staged.place
    return set(map(name_key, {place.name, *(name.text for name in place.names if name.preferred)})) - {""}


class Twins:
    """Note every town once, then call `pair`."""

    def __init__(self, staging: Staging) -> None:
        self._database = staging.database
        create_tables(self._database, _metadata)
        # By each record that gives way: how poorly the other fits, and the other.
        self._better: dict[Ref, tuple[tuple[bool, float, int], Ref]] = {}
        self._lesser: dict[Ref, list[Ref]] = defaultdict(list)

    def note(self, town: Staged) -> None:
        place, details = town.place, town.details
        rank = _PLACETYPES_BEST_FIRST.index(details.placetype) if details else 0
        outline = details.outline if details else None
        reach, area = (max(km_between(place, point) for point in outline.rim), outline.area) if outline else (0, 0)
        facts = town.geonames_id, place.region_id, reach, town.origin, rank, area, place.population, len(place.names)
        main_key = name_key(place.name)
        rows = [
            (place.country, key, place.lat, place.lon, key == main_key, *facts, place.id) for key in usual_keys(town)
        ]
        self._database.executemany(_ADD, rows)

    def declare(self, lesser: Ref, better: Ref) -> None:
        self._better[lesser] = (False, -1, 0), better

    def pair(self) -> None:
        namings = map(_Naming._make, self._database.execute(_IN_ORDER))
        for _, namesakes in groupby(namings, lambda naming: naming[:2]):
            southern: deque[_Naming] = deque()
            for naming in namesakes:
                while southern and (naming.lat - southern[0].lat) * KM_PER_DEGREE > _SAME_ID_KM:
                    southern.popleft()
                for other in southern:
                    self._compare(naming, other)
                southern.append(naming)
        for ref in sorted(self._better, reverse=True):
            self._lesser[self.survivor(ref)].append(ref)

    def survivor(self, ref: Ref) -> Ref:
        """The record that stays in this one's stead, or itself."""
        while ref in self._better:
            ref = self._better[ref][1]
        return ref

    def lesser_than(self, ref: Ref) -> list[Ref]:
        return self._lesser.get(ref, [])

    def _compare(self, a: _Naming, b: _Naming) -> None:
        if Origin.WOF not in (a.origin, b.origin) or not (a.is_main or b.is_main):
            return
        km = km_between(a, b)
        has_same_id = a.geonames_id is not None and a.geonames_id == b.geonames_id
        if km > (_SAME_ID_KM if has_same_id else _reach_km(a, b)) or (a.origin, a.id) == (b.origin, b.id):
            return
        lesser, better = sorted((a, b), key=lambda naming: naming.standing)
        ref, choice = (lesser.origin, lesser.id), ((not has_same_id, km, better.id), (better.origin, better.id))
        self._better[ref] = min(choice, self._better.get(ref, choice))


def _reach_km(a: _Naming, b: _Naming) -> float:
    if a.origin != b.origin:
        return _TWO_SOURCES_KM
    # Kansas City lies next to Kansas City.
    if a.region_id and b.region_id and a.region_id != b.region_id:
        return -1
    return min(max(a.reach_km, b.reach_km, _ONE_SOURCE_KM), _SAME_ID_KM)
