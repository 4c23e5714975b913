"""A place in each of Nominatim's shapes."""

from typing import Any, NamedTuple

from service.answers import Feature, PlaceProperties
from service.dialects.places import (
    DEGREE_DECIMALS,
    HOUSE_LAYERS,
    STREET_LAYERS,
    box_around,
    known,
    numeric_id,
    with_properties,
)


class Kind(NamedTuple):
    """The OpenStreetMap tag, and the rest that Nominatim gives to places like those of a layer."""

    category: str
    type: str
    rank: int
    address_type: str
    geocodejson_type: str


class Wanted(NamedTuple):
    """What a request asks for beyond the usual keys."""

    address: bool
    extratags: bool
    namedetails: bool
    geometries: list[str]


_KINDS = {
    **dict.fromkeys(HOUSE_LAYERS, Kind("place", "house", 30, "place", "house")),
    **dict.fromkeys(STREET_LAYERS, Kind("highway", "road", 26, "road", "street")),
    "postalcode": Kind("place", "postcode", 21, "postcode", "locality"),
    "neighbourhood": Kind("place", "suburb", 19, "suburb", "district"),
    "locality": Kind("place", "city", 16, "city", "city"),
    "county": Kind("boundary", "administrative", 12, "county", "county"),
    "region": Kind("boundary", "administrative", 8, "state", "state"),
    "country": Kind("boundary", "administrative", 4, "country", "country"),
}
_GEOCODEJSON_KEYS = {"house_number": "housenumber", "road": "street", "suburb": "district"}
_ADMIN_LEVELS = {"city": "level8", "county": "level6", "state": "level4"}
_EXTRA_TAGS = ("id", "match", "confidence", "uncertainty_m")
_POINT_AS = {
    "text": ("geotext", "POINT({lon} {lat})"),
    "kml": ("geokml", "<Point><coordinates>{lon},{lat}</coordinates></Point>"),
    "svg": ("svg", 'cx="{lon}" cy="{down}"'),
}
GEOMETRIES = ("geojson", *_POINT_AS)


def as_json(feature: Feature, region_code: str | None, wanted: Wanted, class_key: str) -> dict[str, Any]:
    """For the formats json, jsonv2 and xml, but without the licence."""
    lon, lat = feature["geometry"]["coordinates"]
    box = box_around(feature)
    result = _described(feature["properties"], region_code, wanted, class_key)
    result |= {"lat": _degrees(lat), "lon": _degrees(lon)}
    result["boundingbox"] = [_degrees(side) for side in (box.south, box.north, box.west, box.east)]
    for name in wanted.geometries:
        if name in _POINT_AS:
            key, template = _POINT_AS[name]
            result[key] = template.format(lon=lon, lat=lat, down=-lat)
        else:
            result[name] = feature["geometry"]
    return result


def as_geojson(feature: Feature, region_code: str | None, wanted: Wanted) -> dict[str, Any]:
    properties = _described(feature["properties"], region_code, wanted, "category")
    return with_properties(feature, properties) | {"bbox": list(box_around(feature))}


def as_geocodejson(feature: Feature, wanted: Wanted) -> dict[str, Any]:
    place = feature["properties"]
    kind, address = _KINDS[place["layer"]], _address(place)
    geocoding = {
        "place_id": numeric_id(place),
        "osm_key": kind.category,
        "osm_value": kind.type,
        "type": kind.geocodejson_type,
        "accuracy": place["uncertainty_m"],
        "label": _display_name(place),
        "name": _name(place) or None,
        "extra": _extra_tags(place) if wanted.extratags else None,
    }
    if wanted.address:
        geocoding |= {_GEOCODEJSON_KEYS.get(key, key): value for key, value in address.items()}
        geocoding["country_code"] = place["country_code"].lower()
        geocoding["admin"] = {level: address[key] for key, level in _ADMIN_LEVELS.items() if key in address}
    return with_properties(feature, {"geocoding": known(geocoding)})


def _described(place: PlaceProperties, region_code: str | None, wanted: Wanted, class_key: str) -> dict[str, Any]:
    kind = _KINDS[place["layer"]]
    codes = known({"ISO3166-2-lvl4": region_code, "country_code": place["country_code"].lower()})
    return known(
        {
            "place_id": numeric_id(place),
            class_key: kind.category,
            "type": kind.type,
            "place_rank": kind.rank,
            "importance": place["confidence"],
            "addresstype": kind.address_type,
            "name": _name(place),
            "display_name": _display_name(place),
            "address": _address(place) | codes if wanted.address else None,
            "extratags": _extra_tags(place) if wanted.extratags else None,
            "namedetails": known({"name": _name(place) or None}) if wanted.namedetails else None,
        }
    )


def _address(place: PlaceProperties) -> dict[str, str]:
    """In the order of a display name."""
    return known(
        {
            "house_number": place["house_number"],
            "road": place["name"] if place["layer"] in STREET_LAYERS else place["street"],
            "suburb": place["name"] if place["layer"] == "neighbourhood" else None,
            "city": place["locality"],
            "county": place["county"],
            "state": place["region"],
            "postcode": place["postcode"],
            "country": place["country"],
        }
    )


def _name(place: PlaceProperties) -> str:
    return "" if place["layer"] in HOUSE_LAYERS else place["name"]


def _display_name(place: PlaceProperties) -> str:
    return ", ".join(dict.fromkeys(filter(None, (_name(place), *_address(place).values()))))


def _extra_tags(place: PlaceProperties) -> dict[str, str]:
    return {f"waypost:{key}": str(value) for key, value in place.items() if key in _EXTRA_TAGS}


def _degrees(degrees: float) -> str:
    return f"{degrees:.{DEGREE_DECIMALS}f}"
