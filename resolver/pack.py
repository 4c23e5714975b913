"""Rebuilds the embedded gazetteer's files from GeoNames."""

from pathlib import Path

from resolver.errors import GazetteerError
from resolver.importing.geonames_places import import_places
from resolver.importing.geonames_postcodes import import_postcodes
from resolver.importing.postal_towns import link_towns
from resolver.importing.standard_names import add_standard_names
from resolver.records import Place
from resolver.sources.geonames import has_towns


def pack_embedded(geonames: Path, out: Path) -> None:
    """Writes the packed tables into the folder `out`. The same sources and libraries give the same bytes."""
    from resolver.packed import write_pack

    if not has_towns(geonames):
        raise GazetteerError(f"{geonames} has no GeoNames cities file, such as cities500.zip.")
    places = sorted(add_standard_names(import_places(geonames)), key=_packing_order)
    places, postcodes = link_towns(*import_postcodes(geonames, places))
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_pack(out, places, postcodes)
    except OSError as error:
        raise GazetteerError(f"Cannot write to {out}: {error.strerror}.") from error


def _packing_order(place: Place) -> tuple[str, str, int, int, int]:
    """Neighbours compress well together."""
    return place.placetype, place.country, place.region_id or 0, place.county_id or 0, place.id
