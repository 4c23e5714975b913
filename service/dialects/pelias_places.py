"""A place and a parse in Pelias' shapes."""

from collections.abc import Mapping
from typing import Any

from resolver.geometry import Point, km_between
from service.answers import Feature, ParseAnswer
from service.dialects.parameters import ALPHA_3
from service.dialects.places import (
    AREA_LAYERS,
    HOUSE_LAYERS,
    STREET_LAYERS,
    box_around,
    known,
    match_worth,
    with_properties,
)

_ADMINISTRATIVE = ("neighbourhood", "locality", *AREA_LAYERS)
# Pelias' layers as Waypost's.
LAYERS: dict[str, tuple[str, ...]] = {
    "address": HOUSE_LAYERS,
    "street": STREET_LAYERS,
    **{layer: (layer,) for layer in ("postalcode", *_ADMINISTRATIVE)},
    "coarse": _ADMINISTRATIVE,
    **dict.fromkeys(("venue", "borough", "localadmin", "macrocounty", "macroregion"), ()),
}

_OWN_LAYER = {"interpolation": "address", "intersection": "street"}
_PARSED_KEYS = {
    "venue": "query",
    "building_name": "query",
    "house_number": "housenumber",
    "unit": "unit",
    "dependent_locality": "neighbourhood",
    "district": "neighbourhood",
    "locality": "city",
    "municipality": "city",
    "subregion": "county",
    "region": "state",
    "prefecture": "state",
    "postcode": "postalcode",
    "country": "country",
    "intersection_a": "street",
    "intersection_b": "cross_street",
}
# Under so many metres, this confidence.
_REVERSE_CONFIDENCE = ((1, 1.0), (10, 0.9), (100, 0.8), (250, 0.7), (1000, 0.6))
_FAR_CONFIDENCE = 0.5
_KM_DECIMALS = 3


def as_found(feature: Feature) -> dict[str, Any]:
    """What only a search says of a place."""
    place = feature["properties"]
    match_type = "interpolated" if place["layer"] == "interpolation" else place["match"]
    return {"confidence": match_worth(place), "match_type": match_type}


def as_nearby(feature: Feature) -> dict[str, Any]:
    """What only a reverse search says."""
    metres = feature["properties"]["distance_m"]
    confidence = next((own for bound, own in _REVERSE_CONFIDENCE if metres < bound), _FAR_CONFIDENCE)
    return {"confidence": confidence, "distance": metres / 1000}


def from_focus(feature: Feature, focus: Mapping[str, float]) -> dict[str, Any]:
    lon, lat = feature["geometry"]["coordinates"]
    return {"distance": round(km_between(Point(**focus), Point(lat, lon)), _KM_DECIMALS)} if focus else {}


def pelias_feature(
    feature: Feature, areas: Mapping[str, tuple[str, str | None]], more: dict[str, Any]
) -> dict[str, Any]:
    """`areas` has the id and the abbreviation of each area around the place, by layer."""
    place = feature["properties"]
    layer, key = _OWN_LAYER.get(place["layer"], place["layer"]), place["id"].split(":", 2)[-1]
    properties = {
        "id": key,
        "gid": place["id"],
        "layer": layer,
        "source": place["source"],
        "source_id": key,
        "name": place["name"],
        "label": place["label"],
        "housenumber": place["house_number"],
        "street": place["street"],
        "postalcode": place["postcode"],
        "confidence": place["confidence"],
        "accuracy": "point" if layer == "address" else "centroid",
        "country_code": place["country_code"],
        "locality": place["locality"],
        "county": place["county"],
        "region": place["region"],
        "country": place["country"],
    }
    for area, (gid, abbreviation) in areas.items():
        properties |= {f"{area}_gid": gid, f"{area}_a": abbreviation}
    if layer in _ADMINISTRATIVE or layer == "postalcode":
        properties |= {layer: place["name"], f"{layer}_gid": place["id"]}
    properties["country_a"] = ALPHA_3.get(place["country_code"])
    addendum = {"waypost": {"confidence": place["confidence"], "uncertainty_m": place["uncertainty_m"]}}
    box = {} if layer == "address" else {"bbox": list(box_around(feature))}
    return with_properties(feature, known(properties) | more | {"addendum": addendum}) | box


def parsed_text(parse: ParseAnswer) -> dict[str, str]:
    parts = {_PARSED_KEYS[tag]: text for tag, text in parse["components"].items() if tag in _PARSED_KEYS}
    return parts | known({"street": parse["full_street"]})
