"""Places and postcodes from Who's On First's features."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pycountry

from model_store.text.postcodes import postcode_key
from resolver.errors import GazetteerError
from resolver.geometry import Point, is_on_earth, radius_km
from resolver.outlines import Outline, outline_of
from resolver.progress import counted
from resolver.records import COUNTRY, LOCALITY, POSTALCODE, RANKED_AS, REGION, WHOSONFIRST, Name, Place
from resolver.sources.wof_files import ALTERNATE, Feature, read_features

_Properties = dict[str, Any]

_POINT_PREFIXES = ("lbl", "reversegeo", "geom")
_POPULATIONS = (
    "mz:population",
    "wof:population",
    "wk:population",
    "gn:population",
    "gn:pop",
    "qs:pop",
    "wd:population",
)
_CODE_PROPERTIES = ("wof:shortcode", "wof:abbreviation", "wof:country_alpha3", "label:eng_x_preferred_shortcode")
_TOWN_TYPES = (LOCALITY, "localadmin")
_UNKNOWN_DATES = (None, "", "u", "uuuu")
_COUNTRY_CODE = re.compile("[A-Z]{2}")
_CODE = re.compile("[A-Z]{2,3}")
_LARGEST_INTEGER = 2**63 - 1


class WofDetails(NamedTuple):
    """What a record holds beyond its Place. `town_ids` are the towns that its hierarchy puts it in."""

    placetype: str
    parent_id: int
    ancestors: list[tuple[int, str]]
    concordances: dict[str, str]
    lastmodified: int
    supersedes: list[int]
    town_ids: list[int]
    outline: Outline | None


class WofPostcode(NamedTuple):
    """Most have no point."""

    id: int
    country: str
    code: str
    point: Point | None
    region_id: int | None
    county_id: int | None
    details: WofDetails


class _Skip(Exception):
    """A record is left out, for the reason given."""


def import_wof(path: Path, scratch: Path, skipped: Counter[str]) -> Iterator[tuple[Place, WofDetails] | WofPostcode]:
    """The source's current records. The others are counted by reason."""
    reasons: Counter[str] = Counter()
    is_empty = True
    for feature in counted(read_features(path, scratch, reasons), f"reading {path}"):
        try:
            record = _record(feature)
        except _Skip as reason:
            reasons[str(reason)] += 1
        except (LookupError, TypeError, ValueError, AttributeError):
            reasons["malformed record"] += 1
        else:
            is_empty = False
            yield record
    if is_empty:
        found = "".join(f" Skipped {count:,}: {reason}." for reason, count in reasons.items())
        raise GazetteerError(f"{path} holds no current Who's On First places or postcodes.{found}")
    skipped.update(reasons)


def _record(feature: Feature) -> tuple[Place, WofDetails] | WofPostcode:
    properties = feature.get("properties") or {}
    _check_wanted(properties)
    record_id, placetype = _number(properties["wof:id"]), properties["wof:placetype"]
    name, country = " ".join(str(properties.get("wof:name") or "").split()), _country(properties)
    if not record_id or not name or (placetype == POSTALCODE and not postcode_key(name)):
        raise _Skip("no id or name")
    geometry = feature.get("geometry") or {}
    hierarchies = properties.get("wof:hierarchy") or [{}]
    above = {level.removesuffix("_id"): _number(other) for level, other in hierarchies[0].items()}
    above = {level: other for level, other in above.items() if other and other != record_id}
    details = _details(properties, hierarchies, above, outline_of(geometry))
    point = _point(properties, geometry, details.outline)
    if placetype == POSTALCODE:
        return WofPostcode(record_id, country, name, point, above.get(REGION), above.get("county"), details)
    if point is None:
        raise _Skip("place without a point")

    ranked_as = RANKED_AS[placetype]
    region_id = above.get("macroregion" if ranked_as == REGION else REGION)
    population = next(filter(None, (_number(properties.get(field)) for field in _POPULATIONS)), 0)
    place = Place(record_id, ranked_as, name, country, *point, population, region_id, above.get("county"))
    radius = math.ceil(radius_km(point, details.outline.rim)) if details.outline and ranked_as != LOCALITY else None
    names, codes = _names_and_codes(properties, details.concordances)
    return place._replace(radius_km=radius, source=WHOSONFIRST, names=names, codes=codes), details


def _check_wanted(properties: _Properties) -> None:
    if properties.get("src:alt_label"):
        raise _Skip(ALTERNATE)
    if "wof:id" not in properties or "wof:placetype" not in properties:
        raise _Skip("not a Who's On First record")
    if properties.get("edtf:deprecated") not in _UNKNOWN_DATES:
        raise _Skip("deprecated")
    if properties.get("wof:superseded_by"):
        raise _Skip("superseded")
    if properties.get("mz:is_current") in (0, "0"):
        raise _Skip("no longer current")
    placetype = properties["wof:placetype"]
    if placetype != POSTALCODE and placetype not in RANKED_AS:
        raise _Skip(f"placetype {placetype}")


def _number(value: Any) -> int:
    """A count or an id, which may be written as text. 0 for the negative numbers that mean unknown."""
    try:
        number = int(value or 0)
    except (TypeError, ValueError):
        return 0
    return number if 0 < number <= _LARGEST_INTEGER else 0


def _country(properties: _Properties) -> str:
    # A dependency's `wof:country` may be its sovereign's.
    own = ("wof:shortcode",) if properties["wof:placetype"] == "dependency" else ()
    for field in (*own, "wof:country", "iso:country"):
        if _COUNTRY_CODE.fullmatch(code := str(properties.get(field)).upper()):
            return code
    raise _Skip("no country")


def _details(
    properties: _Properties, hierarchies: list[_Properties], above: dict[str, int], outline: Outline | None
) -> WofDetails:
    placetype = properties["wof:placetype"]
    ancestors = {_number(properties["wof:id"]): placetype}
    for hierarchy in hierarchies:
        ancestors |= {_number(other): level.removesuffix("_id") for level, other in hierarchy.items()}
    ancestors.pop(0, None)
    return WofDetails(
        placetype,
        _number(properties.get("wof:parent_id")) or -1,
        list(ancestors.items()),
        {source: str(other) for source, other in (properties.get("wof:concordances") or {}).items()},
        _number(properties.get("wof:lastmodified")),
        list(filter(None, map(_number, properties.get("wof:supersedes") or ()))),
        [above[level] for level in _TOWN_TYPES if level in above and placetype not in _TOWN_TYPES],
        outline,
    )


def _point(properties: _Properties, geometry: _Properties, outline: Outline | None) -> Point | None:
    """Who's On First writes 0,0 for unknown."""
    pairs = [
        (properties.get(f"{prefix}:latitude"), properties.get(f"{prefix}:longitude")) for prefix in _POINT_PREFIXES
    ]
    if geometry.get("type") == "Point":
        pairs.append((geometry["coordinates"][1], geometry["coordinates"][0]))
    elif outline:
        pairs.append(outline.rim[0])
    points = [Point(float(lat), float(lon)) for lat, lon in pairs if lat not in (None, "") and lon not in (None, "")]
    return next((point for point in points if any(point) and is_on_earth(*point)), None)


def _names_and_codes(properties: _Properties, concordances: dict[str, str]) -> tuple[tuple[Name, ...], tuple[str, ...]]:
    names, codes = [], []
    for field, value in properties.items():
        if field.startswith("name:"):
            language, _, use = field.removeprefix("name:").partition("_x_")
            for text in _texts(value):
                if use != "preferred" and _CODE.fullmatch(text):
                    codes.append(text)
                else:
                    names.append(Name(text, _language_tag(language), use == "preferred"))
    # A county's short code is Who's On First's own invention.
    if RANKED_AS[properties["wof:placetype"]] in (COUNTRY, REGION):
        codes += [code for field in _CODE_PROPERTIES for code in _texts(properties.get(field))]
        if iso_code := concordances.get("iso:code") or concordances.get("iso:id"):
            codes += [iso_code, iso_code.rpartition("-")[2]]
    return tuple(dict.fromkeys(names)), tuple(dict.fromkeys(codes))


def _texts(value: Any) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    return [text.strip() for text in listed if isinstance(text, str) and text.strip()]


@cache
def _language_tag(wof_language: str) -> str | None:
    """As callers of the service write it: "deu" is "de", and "eng_gb" is "en-gb"."""
    language, *rest = wof_language.lower().split("_")
    known = pycountry.languages.get(alpha_3=language) or pycountry.languages.get(bibliographic=language)
    return None if language in ("und", "unk") else "-".join([getattr(known, "alpha_2", language), *rest])
