"""Builds a gazetteer file from the embedded places and the user's own sources."""

from pathlib import Path

from resolver.embedded import read_places, read_postcodes
from resolver.errors import GazetteerError
from resolver.importing.geonames_places import import_places
from resolver.importing.geonames_postcodes import import_postcodes
from resolver.importing.merging import replace_places, replace_postcodes
from resolver.importing.postal_towns import link_towns
from resolver.progress import report
from resolver.records import Place, Postcode
from resolver.sources.geonames import has_towns
from resolver.store.writer import write_gazetteer


def build_gazetteer(out: Path, geonames: Path | None, embedded: bool = True) -> None:
    """Writes `out` atomically. A source replaces the embedded data only for the countries and layers it covers."""
    if out.is_dir() or not out.parent.is_dir():
        raise GazetteerError(f"Cannot write {out}: name a file in a folder that exists.")
    if geonames is not None:
        write_gazetteer(out, *_with_geonames(geonames, embedded), report)
    elif embedded:
        write_gazetteer(out, read_places(), read_postcodes(), report)
    else:
        raise GazetteerError("There is nothing to build from: name a source, or keep the embedded places.")


def _with_geonames(folder: Path, embedded: bool) -> tuple[list[Place], list[Postcode]]:
    report(f"reading {folder}")
    imported = import_places(folder) if has_towns(folder) else []
    # Postal towns are made afresh from the merged postcodes.
    known = [place for place in read_places() if not place.is_postal_town] if embedded else []
    places, postcodes = import_postcodes(folder, replace_places(known, imported))
    if not imported and not postcodes:
        raise GazetteerError(f"{folder} has no GeoNames files, such as cities500.zip or allCountries.zip.")
    report("joining postcodes to towns")
    return link_towns(places, replace_postcodes(read_postcodes() if embedded else (), postcodes))
