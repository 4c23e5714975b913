"""What several dialects say of a place, and Waypost's own answer does not."""

import math
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from resolver.geometry import KM_PER_DEGREE, Box
from service.answers import Feature, PlaceProperties

HOUSE_LAYERS = ("address", "interpolation")
STREET_LAYERS = ("street", "intersection")
AREA_LAYERS = ("county", "region", "country")
DEGREE_DECIMALS = 7

# Pelias' scale for a place that is coarser than the one asked for.
_FALLBACK_WORTH = {"locality": 0.6, "neighbourhood": 0.6, "county": 0.4, "region": 0.3, "country": 0.1}
_FINE_FALLBACK_WORTH = 0.8
# JavaScript's numbers hold 53 bits.
_NUMERIC_ID_BYTES = 6


def box_around(feature: Feature) -> Box:
    """The box around the circle of uncertainty, cut at the poles and the antimeridian. Each dialect has its order."""
    lon, lat = feature["geometry"]["coordinates"]
    height = feature["properties"]["uncertainty_m"] / 1000 / KM_PER_DEGREE
    width = height / math.cos(math.radians(lat))
    sides = max(lon - width, -180.0), max(lat - height, -90.0), min(lon + width, 180.0), min(lat + height, 90.0)
    return Box(*(round(side, DEGREE_DECIMALS) for side in sides))


def match_worth(place: PlaceProperties) -> float:
    """1 for the layer that was asked for. Peers' clients look to the score to learn that they got less."""
    return 1.0 if place["match"] == "exact" else _FALLBACK_WORTH.get(place["layer"], _FINE_FALLBACK_WORTH)


def numeric_id(place: PlaceProperties) -> int:
    """Stands for the place's `id` where a client expects an integer."""
    return int.from_bytes(blake2b(place["id"].encode(), digest_size=_NUMERIC_ID_BYTES).digest())


def known(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Where Waypost says null, the peers leave the key out."""
    return {name: value for name, value in fields.items() if value is not None}


def with_properties(feature: Feature, properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "Feature", "geometry": feature["geometry"], "properties": properties}
