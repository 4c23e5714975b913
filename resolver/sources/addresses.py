"""Reads address files: OpenAddresses, the French BAN, the US National Address Database and TIGER edges.

Each reader yields a record for each row, or None for a row that cannot be read.
"""

import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from resolver.errors import GazetteerError
from resolver.geometry import Point, is_on_earth
from resolver.sources.tables import read_csv, read_json_lines

_NAD_UNKNOWN = {"not stated", "unincorporated", "unknown"}


class AddressRecord(NamedTuple):
    number: str = ""
    street: str = ""
    unit: str = ""
    city: str = ""
    district: str = ""
    region: str = ""
    postcode: str = ""
    venue: str = ""
    line: str = ""
    """The number and street in one text, where the source does not split them."""
    affixes: tuple[str, str] | None = None
    """The words of `street` before and after its name, where the source splits them."""
    point: Point | None = None


_OPENADDRESSES_COLUMNS = AddressRecord._fields[:-2]


def read_openaddresses(path: Path) -> Iterator[AddressRecord | None]:
    """CSV or GeoJSON lines. VENUE and LINE are optional extra columns."""
    if "json" in "".join(path.suffixes).lower():
        rows = (_properties(feature or {}) for feature in read_json_lines(path))
    else:
        rows = (row for row in read_csv(path, {"number", "street"}))
    for row in rows:
        texts = (row.get(name, "") for name in _OPENADDRESSES_COLUMNS) if row else ()
        yield AddressRecord._make([*texts, None, _point(row)]) if row else None


def read_ban(path: Path) -> Iterator[AddressRecord | None]:
    for row in read_csv(path, {"numero", "nom_voie", "nom_commune"}):
        if row is None:
            yield None
            continue
        # BAN gives 99999 to a street or hamlet without numbers.
        number = "" if row.get("numero") == "99999" else _join(row, "numero", "rep")
        city, postcode = _join(row, "nom_commune"), _join(row, "code_postal")
        yield AddressRecord(number, _join(row, "nom_voie"), city=city, postcode=postcode, point=_point(row))


def read_nad(path: Path) -> Iterator[AddressRecord | None]:
    for row in read_csv(path, {"add_number", "st_name", "st_postyp"}):
        if row is None:
            yield None
            continue
        # After a modifier ("Old North Main") a direction is part of the name, and likewise before one.
        prefix = "" if row.get("st_premod") else _join(row, "st_predir")
        suffix = _join(row, "st_postyp", "st_posdir")
        cities = (row.get(name, "") for name in ("post_city", "inc_muni", "uninc_comm"))
        street_parts = ("premod", "predir", "pretyp", "presep", "name", "postyp", "posdir", "posmod")
        yield AddressRecord(
            number=_join(row, "addno_full") or _join(row, "addnum_pre", "add_number", "addnum_suf"),
            street=_join(row, *(f"st_{part}" for part in street_parts)),
            unit=_join(row, "building", "floor", "unit", "room"),
            city=next((city for city in cities if city and city.lower() not in _NAD_UNKNOWN), ""),
            district=_join(row, "county"),
            region=_join(row, "state"),
            postcode="-".join(filter(None, (row.get("zip_code"), row.get("plus_4")))),
            venue=_join(row, "landmkname"),
            affixes=(prefix, f"{suffix} {row['st_posmod']}" if suffix and row.get("st_posmod") else suffix),
        )


def read_tiger(path: Path) -> Iterator[AddressRecord | None]:
    """The roads of a zipped EDGES shapefile, each with the first number of its range."""
    import shapefile  # only this reader needs it

    try:
        with shapefile.Reader(path.resolve()) as edges:
            for edge in edges.iterRecords(fields=["MTFCC", "FULLNAME", "LFROMADD", "RFROMADD", "ZIPL", "ZIPR"]):
                if edge["MTFCC"].startswith("S"):
                    number, postcode = edge["LFROMADD"] or edge["RFROMADD"], edge["ZIPL"] or edge["ZIPR"]
                    yield AddressRecord(number, edge["FULLNAME"], postcode=postcode)
    except (OSError, ValueError, struct.error, zipfile.BadZipFile, shapefile.ShapefileException) as error:
        raise GazetteerError(f"{path} is not a TIGER edges shapefile: {error}") from error


def _properties(feature: dict) -> dict[str, str] | None:
    properties = feature.get("properties")
    if not isinstance(properties, dict):
        return None
    return {name.lower(): " ".join(str(value).split()) for name, value in properties.items() if value is not None}


def _point(row: dict[str, str]) -> Point | None:
    try:
        point = Point(float(row["lat"]), float(row["lon"]))
    except (KeyError, ValueError):
        return None
    return point if any(point) and is_on_earth(*point) else None


def _join(row: dict[str, str], *columns: str) -> str:
    return " ".join(filter(None, map(row.get, columns)))
