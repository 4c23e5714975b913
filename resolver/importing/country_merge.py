"""Merges one country's staged records and writes them. Only its areas and what its postcodes need stay in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from model_store.text.postcodes import postcode_key
from resolver.importing.country_areas import CountryAreas
from resolver.importing.full_postcodes import FullCodeLinker, keyed_full_codes
from resolver.importing.geonames_postcodes import as_postcode, import_postcodes
from resolver.importing.merging import inheriting
from resolver.importing.postal_towns import link_towns
from resolver.importing.staging import FULL_POSTCODES, Origin, Staged, Staging
from resolver.importing.town_finder import TownFinder, readings, town_keys
from resolver.importing.twins import Twins
from resolver.importing.wof_postcodes import overlay
from resolver.importing.wof_records import WofPostcode
from resolver.keys import name_key
from resolver.progress import counted
from resolver.records import LOCALITY, POSTALCODE, Place, Postcode
from resolver.sectors import Sector
from resolver.sources.geonames import AreaRow
from resolver.store.wof_tables import write_details, write_outline
from resolver.store.writer import GazetteerWriter

_BATCH_TOWNS = 200
_CACHED_TOWNS = 1_000


@dataclass
class Build:
    """What the countries of one build share. `lowest_id` is that of the postal towns so far."""

    staging: Staging
    twins: Twins
    writer: GazetteerWriter
    skipped: Counter[str]
    keeps_embedded: bool
    geonames_areas: list[AreaRow]
    lowest_id: int = 0


class _Merged(NamedTuple):
    """A place as it will be stored, and the records behind it, its own first."""

    place: Place
    records: list[Staged]


class CountryMerge:
    def __init__(self, build: Build, country: str) -> None:
        self._build = build
        self._staging = build.staging
        self._country = country
        self._areas = CountryAreas(build.staging, country, build.skipped)
        self._wof_town = lru_cache(_CACHED_TOWNS)(self._find_wof_town)

    def write(self) -> None:
        build = self._build
        areas = [area.place for area in self._areas.kept.values()]
        build.writer.expect_countries(areas)
        named = self._write_towns_unless_named_by_post()
        self._finder = TownFinder(town.place for town in named if not build.keeps_embedded)
        by_origin = _by_origin(self._staging.postcodes(self._country, full=False))
        places, rows = import_postcodes(
            by_origin[Origin.GEONAMES], areas + [t.place for t in named], build.geonames_areas
        )
        rows = self._beneath_wof(POSTALCODE, by_origin, rows)
        places, rows = link_towns(places, map(self._areas.housed, rows), build.lowest_id)
        build.lowest_id = min([build.lowest_id, *(place.id for place in places)])

        records = {area.place.id: [area] for area in self._areas.kept.values()} | {t.place.id: t.records for t in named}
        self._write([_Merged(place, records.get(place.id, [])) for place in places])
        build.writer.add_postcodes(map(self._areas.housed, self._with_wof(by_origin[Origin.WOF], rows)))
        build.writer.add_sectors(self._sectors(places, rows))

    def _write_towns_unless_named_by_post(self) -> list[_Merged]:
        """Returns those that a postcode row may name, as they may yet gain the post's names."""
        names = self._staging.postal_place_names(self._country)
        wanted = {name_key(reading) for name in names for reading in readings(self._country, name)} - {""}
        named: list[_Merged] = []
        towns = self._towns()
        while batch := list(islice(towns, _BATCH_TOWNS)):
            others: list[_Merged] = []
            for town in batch:
                if wanted and not wanted.isdisjoint(town_keys(town.place)):
                    self._write_outlines(town)
                    named.append(town._replace(records=[_without_outline(town.records[0])]))
                else:
                    others.append(town)
            self._write(others)
        return named

    def _towns(self) -> Iterator[_Merged]:
        build = self._build
        staying = {origin for origin in Origin if self._stays(LOCALITY, origin)}
        for town in counted(self._staging.places(self._country, towns=True), f"merging {self._country}"):
            if build.twins.survivor(town.ref) != town.ref:
                if town.origin == Origin.WOF:
                    build.skipped["merged with another record of the same town"] += 1
            elif town.origin in staying:
                lesser = list(filter(None, map(self._staging.place, build.twins.lesser_than(town.ref))))
                place = town.place
                for twin in lesser:
                    place = inheriting(place, twin.place)
                if town.details and (around := self._town_of(town.details.town_ids)) and around.id != place.id:
                    place = place._replace(town_id=around.id)
                yield _Merged(self._areas.housed(place), [town, *lesser])

    def _town_of(self, wof_ids: list[int]) -> Place | None:
        return next(filter(None, map(self._wof_town, wof_ids)), None)

    def _find_wof_town(self, wof_id: int) -> Place | None:
        ref = Origin.WOF, self._staging.current_wof_id(wof_id)
        town = self._staging.place(self._build.twins.survivor(ref))
        return town.place if town and (town.place.country, town.place.placetype) == (self._country, LOCALITY) else None

    def _write(self, batch: list[_Merged]) -> None:
        self._build.writer.add_places(merged.place for merged in batch)
        for merged in batch:
            if merged.records and (details := merged.records[0].details):
                write_details(self._build.writer.database, merged.place.id, details)
                self._write_outlines(merged)

    def _write_outlines(self, merged: _Merged) -> None:
        for position, record in enumerate(merged.records):
            if record.details and record.details.outline:
                is_secondary = position > 0 or record.details.placetype != merged.place.layer
                write_outline(self._build.writer.database, record.details.outline, merged.place.id, None, is_secondary)

    def _beneath_wof(self, layer: str, by_origin: dict[int, list[Any]], imported: list[Postcode]) -> list[Postcode]:
        """GeoNames' rows, and the embedded ones of other codes. Of replaced rows, those of Who's On First's codes."""
        taken = {postcode_key(row.code) for row in imported}
        embedded = [row for row in by_origin[Origin.EMBEDDED] if postcode_key(row.code) not in taken]
        if not self._build.keeps_embedded:
            # They may name towns, but not make any.
            embedded = [row if self._finder.find(row) else row._replace(place_name="") for row in embedded]
        wanted = {postcode_key(code.code) for code in by_origin[Origin.WOF]}
        return [
            row
            for origin, rows in ((Origin.GEONAMES, imported), (Origin.EMBEDDED, embedded))
            for row in (rows if self._stays(layer, origin) else (r for r in rows if postcode_key(r.code) in wanted))
        ]

    def _stays(self, layer: str, origin: Origin) -> bool:
        is_wanted = self._build.keeps_embedded or origin != Origin.EMBEDDED
        return is_wanted and not self._staging.is_replaced(self._country, layer, origin)

    def _with_wof(self, codes: list[WofPostcode], rows: list[Postcode]) -> list[Postcode]:
        writer = self._build.writer
        merged, unplaced = overlay(rows, codes, self._town_of)
        for code in unplaced:
            writer.add_unplaced_postcode(code.country, code.code, code.id)
        for code in codes:
            if code.details.outline:
                write_outline(writer.database, code.details.outline, None, code.code, is_secondary=False)
        return merged

    def _sectors(self, places: list[Place], districts: list[Postcode]) -> Iterator[Sector]:
        linker = None
        for _, records in groupby(self._staging.postcodes(self._country, full=True), itemgetter(0)):
            linker = linker or FullCodeLinker(TownFinder(places), districts)
            by_origin = _by_origin(records)
            rows = self._beneath_wof(FULL_POSTCODES, by_origin, list(map(as_postcode, by_origin[Origin.GEONAMES])))
            keyed = {row.code: row._replace(town_id=None) for row in keyed_full_codes(rows)}
            if rows := self._with_wof(by_origin[Origin.WOF], list(keyed.values())):
                yield Sector.of(list(map(self._areas.housed, linker.link(rows))))


def _by_origin(records: Iterable[tuple[str, int, Any]]) -> dict[int, list[Any]]:
    by_origin = defaultdict(list)
    for _, origin, record in records:
        by_origin[origin].append(record)
    return by_origin


def _without_outline(town: Staged) -> Staged:
    """Keeps the bounds but frees the polygons, which are already written."""
    if town.details and town.details.outline:
        return town._replace(details=town.details._replace(outline=town.details.outline._replace(pieces=[], rim=[])))
    return town
