"""Rebuilds the embedded gazetteer's files from GeoNames."""

from collections import Counter
from pathlib import Path

from resolver.errors import GazetteerError
from resolver.importing.full_postcodes import FullCodeLinker, by_sector, keyed_full_codes
from resolver.importing.geonames_places import import_places
from resolver.importing.geonames_postcodes import as_postcode, import_postcodes
from resolver.importing.postal_towns import link_towns
from resolver.importing.standard_names import add_standard_names
from resolver.importing.town_finder import TownFinder
from resolver.packed import write_pack
from resolver.progress import counted, report, report_skipped
from resolver.records import Place
from resolver.sectors import Sector, sector_prefix
from resolver.sources.geonames import has_towns, read_areas, read_postal_rows

# The Dutch ones would not fit the size budget.
_FULL_CODE_COUNTRIES = ("CA", "GB")


def pack_embedded(geonames: Path, out: Path) -> None:
    """Writes the packed tables into the folder `out`. The same sources and libraries give the same bytes."""
    if not has_towns(geonames):
        raise GazetteerError(f"{geonames} has no GeoNames cities file, such as cities500.zip.")
    skipped: Counter[str] = Counter()
    places = sorted(add_standard_names(list(counted(import_places(geonames), "reading places"))), key=_packing_order)
    rows = counted(read_postal_rows(geonames, skipped), "reading postcodes")
    places, postcodes = link_towns(*import_postcodes(rows, places, read_areas(geonames)))

    rows = counted(read_postal_rows(geonames, skipped, full=True), "reading full postcodes")
    full = keyed_full_codes(as_postcode(row) for row in rows if row.country in _FULL_CODE_COUNTRIES)
    linker = FullCodeLinker(TownFinder(place for place in places if place.country in _FULL_CODE_COUNTRIES), postcodes)
    in_order = sorted(full, key=lambda row: (row.country, sector_prefix(row.code), row.code))
    sectors = [Sector.of(linker.link(sector)) for sector in by_sector(in_order)]
    report_skipped(skipped)
    report("compressing")
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_pack(out, places, postcodes, sectors)
    except OSError as error:
        raise GazetteerError(f"Cannot write to {out}: {error.strerror}.") from error


def _packing_order(place: Place) -> tuple[str, str, int, int, int]:
    """Neighbours compress well together."""
    return place.placetype, place.country, place.region_id or 0, place.county_id or 0, place.id
