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
from resolver.importing.staging import FULL_POSTCODES, Origin, Ref, Staged, Staging
from resolver.importing.town_finder import PostalNames, TownFinder
from resolver.importing.twins import Twins
from resolver.importing.wof_postcodes import overlay
from resolver.importing.wof_records import WofPostcode
from resolver.progress import counted
from resolver.records import LOCALITY, POSTALCODE, Place, Postcode
from resolver.sectors import Sector
from resolver.sources.geonames import AreaRow
from resolver.store.wof_tables import write_details, write_outline
from resolver.store.writer import GazetteerWriter

_BATCH_PLACES = 200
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
        refs = {area.place.id: area.ref for area in self._areas.kept.values()}
        towns: list[Place] = []
        self._write(self._holding_back(towns, refs))

        # Only borrowed rows need it.
        self._finder = TownFinder(() if build.keeps_embedded else towns)
        by_origin = _by_origin(self._staging.postcodes(self._country, full=False))
        places, rows = import_postcodes(by_origin[Origin.GEONAMES], areas + towns, build.geonames_areas)
        rows = self._beneath_wof(POSTALCODE, by_origin, rows)
        places, rows = link_towns(places, map(self._areas.housed, rows), build.lowest_id)
        build.lowest_id = min([build.lowest_id, *(place.id for place in places)])

        self._write(_Merged(place, self._with_twins(refs.get(place.id))) for place in places)
        build.writer.add_postcodes(map(self._areas.housed, self._with_wof(by_origin[Origin.WOF], rows)))
        build.writer.add_sectors(self._sectors(places, rows))

    def _holding_back(self, held: list[Place], refs: dict[int, Ref]) -> Iterator[_Merged]:
        """The towns that no postcode row can name. The others may yet gain the post's names, and go into `held`."""
        postal_names = PostalNames(self._country, self._staging.postal_places(self._country))
        for town in self._towns():
            if postal_names.may_name(town.place):
                held.append(town.place)
                refs[town.place.id] = town.records[0].ref
            else:
                yield town

    def _with_twins(self, ref: Ref | None) -> list[Staged]:
        return self._records([ref, *self._build.twins.lesser_than(ref)] if ref else [])

    def _records(self, refs: list[Ref]) -> list[Staged]:
        return list(filter(None, map(self._staging.place, refs)))

    def _towns(self) -> Iterator[_Merged]:
        build = self._build
        staying = {origin for origin in Origin if self._stays(LOCALITY, origin)}
        for town in counted(self._staging.places(self._country, towns=True), f"merging {self._country}"):
            if build.twins.survivor(town.ref) != town.ref:
                if town.origin == Origin.WOF:
                    build.skipped["merged with another record of the same town"] += 1
            elif town.origin in staying:
                lesser = self._records(build.twins.lesser_than(town.ref))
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

    def _write(self, places: Iterator[_Merged]) -> None:
        writer = self._build.writer
        while batch := list(islice(places, _BATCH_PLACES)):
            writer.add_places(place for place, _ in batch)
            for place, records in batch:
                for position, details in enumerate(record.details for record in records):
                    if details and not position:
                        write_details(writer.database, place.id, details)
                    if details and details.outline:
                        is_secondary = position > 0 or details.placetype != place.layer
                        write_outline(writer.database, details.outline, place.id, None, is_secondary)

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
