"""Writes a gazetteer's places: the embedded ones, merged with Who's On First and GeoNames files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from resolver import packed
from resolver.errors import GazetteerError
from resolver.importing.country_merge import Build, CountryMerge
from resolver.importing.geonames_places import import_places
from resolver.importing.staging import Origin, Staged, Staging
from resolver.importing.twins import Twins
from resolver.importing.wof_records import WofPostcode, import_wof
from resolver.progress import counted
from resolver.records import LOCALITY, Place, Postcode, Source
from resolver.sectors import FULL_CODE_COUNTRIES, Sector
from resolver.sources import geonames as geonames_files
from resolver.sources import licences
from resolver.store.replacing import bulk_connection
from resolver.store.writer import new_gazetteer


def write_places(
    successor: Path, wof: Sequence[Path], geonames: Path | None, embedded: bool, pack: Path
) -> Counter[str]:
    """Returns the skipped records by reason."""
    with bulk_connection(successor.with_name("staging")) as scratch, new_gazetteer(successor) as writer:
        staging = Staging(scratch)
        build = Build(staging, Twins(staging), writer, Counter(), embedded, [])
        sources = _stage_geonames(build, geonames) if geonames else []
        for path in wof:
            sources.append(_stage_wof(build, path, successor.parent))
        sources += _add_embedded(build, pack)
        countries = sorted(staging.countries)
        if wof:
            towns = (town for country in countries for town in staging.places(country, towns=True))
            for town in counted(towns, "looking for towns that have several records"):
                build.twins.note(town)
        build.twins.pair()
        for country in countries:
            CountryMerge(build, country).write()
        writer.add_provenance(sources, build.skipped)
    return build.skipped


def _stage_geonames(build: Build, folder: Path) -> list[Source]:
    staging = build.staging
    sources = {Source(f"GeoNames files in {folder.resolve().name}", licences.GEONAMES_LICENCE): None}
    if geonames_files.has_towns(folder):
        build.geonames_areas += geonames_files.read_areas(folder)
        for place in counted(import_places(folder), f"reading the places in {folder}"):
            staging.add_place(Staged(Origin.GEONAMES, place))
    for full in (False, True):
        rows = geonames_files.read_postal_rows(folder, build.skipped, full)
        for row in counted(rows, f"reading the {'full ' * full}postcodes in {folder}"):
            staging.add_postcode(Origin.GEONAMES, row)
            if full and row.country == "GB":
                sources[licences.BRITISH_POSTCODES] = None
    if not staging.countries:
        raise GazetteerError(f"{folder} has no GeoNames files, such as cities500.zip or allCountries.zip.")
    return list(sources)


def _stage_wof(build: Build, path: Path, scratch: Path) -> Source:
    for record in import_wof(path, scratch, build.skipped):
        if isinstance(record, WofPostcode):
            build.staging.add_postcode(Origin.WOF, record)
        elif not build.staging.add_place(Staged(Origin.WOF, *record)):
            build.skipped["read twice"] += 1
    return Source(f"Who's On First: {path.resolve().name}", licences.WOF_LICENCE)


def _add_embedded(build: Build, pack: Path) -> Sequence[Source]:
    """Writes the countries that no source touches straight away, and stages the others."""
    staging, writer = build.staging, build.writer
    touched = staging.countries
    # Even when the rest is left out, the embedded postcodes lend their points to Who's On First's.
    merged = touched if build.keeps_embedded else staging.countries_with_wof_postcodes
    town_names: dict[int | None, str] = {}

    def untouched_places() -> Iterator[Place]:
        for place in counted(packed.read_places(pack), "writing the embedded places"):
            build.lowest_id = min(build.lowest_id, place.id)
            if place.country in touched and place.country in FULL_CODE_COUNTRIES:
                town_names[place.id] = place.name
            if _is_renewed_town(place, staging):
                build.twins.declare((Origin.EMBEDDED, place.id), (Origin.GEONAMES, place.id))
            elif place.country not in touched:
                yield place
            # Postal towns are made afresh from the merged postcodes.
            if place.country in touched and not place.is_postal_town:
                staging.add_place(Staged(Origin.EMBEDDED, place))

    def untouched_postcodes() -> Iterator[Postcode]:
        for row in counted(packed.read_postcodes(pack), "reading the embedded postcodes"):
            if row.country in merged:
                staging.add_postcode(Origin.EMBEDDED, row)
            elif build.keeps_embedded:
                yield row

    def untouched_sectors() -> Iterator[Sector]:
        for sector in packed.read_sectors(pack):
            if sector.country in merged:
                for row in sector.rows():
                    staging.add_postcode(Origin.EMBEDDED, row._replace(place_name=town_names.get(row.town_id, "")))
            elif build.keeps_embedded:
                yield sector

    if build.keeps_embedded:
        writer.add_places(untouched_places())
    elif not merged:
        return ()
    writer.add_postcodes(untouched_postcodes())
    writer.add_sectors(untouched_sectors())
    return licences.EMBEDDED_SOURCES if build.keeps_embedded else licences.lent_point_sources("GB" in merged)


def _is_renewed_town(place: Place, staging: Staging) -> bool:
    renewed = place.placetype == LOCALITY and not place.is_postal_town and staging.place((Origin.GEONAMES, place.id))
    return bool(renewed and renewed.place.placetype == LOCALITY)
