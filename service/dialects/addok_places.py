"""addok's filters and properties in Waypost's terms, for single queries and CSV uploads alike."""

from typing import Any

from model_store.text.folding import fold_words
from service.answers import Feature
from service.dialects.places import HOUSE_LAYERS, STREET_LAYERS, known, match_worth
from service.errors import InvalidRequest
from service.limits import MAX_LIMIT

MAX_QUERY_LENGTH = 200
NO_CITYCODES = (
    "The filter citycode is not supported, nor depcode: Waypost has no INSEE codes. Filter by postcode instead."
)

# addok has no type for an area wider than a town, so it is never answered with one.
_LAYERS = {
    "housenumber": HOUSE_LAYERS,
    "street": STREET_LAYERS,
    "locality": ("neighbourhood",),
    "municipality": ("locality", "postalcode"),
}
_TYPES = {layer: kind for kind, layers in _LAYERS.items() for layer in layers}
_SCORE_DECIMALS = 4


def layers_filter(kind: str = "") -> str:
    """Waypost's `layers` for addok's `type`, which may be blank. Raises `InvalidRequest`."""
    if kind and kind not in _LAYERS:
        raise InvalidRequest(f"type must be one of {', '.join(_LAYERS)}.")
    return ",".join(_LAYERS[kind] if kind else _TYPES)


def search_item(text: str, limit: int, kind: str = "", postcode: str = "") -> dict[str, Any]:
    """An item for `operations.geocode`. Its features must then pass through `in_postcode`."""
    if _code(postcode) not in _code(text):
        # The filter is often all that says where the street is.
        text = f"{text}, {postcode}"
    limit = MAX_LIMIT if postcode else min(limit, MAX_LIMIT)
    return {"text": text, "limit": limit, "layers": layers_filter(kind), "country_hint": "FR"}


def in_postcode(features: list[Feature], postcode: str) -> list[Feature]:
    """All of them, if the postcode is blank."""
    if not postcode:
        return features
    return [found for found in features if (own := found["properties"]["postcode"]) and _code(own) == _code(postcode)]


def properties(feature: Feature) -> dict[str, Any]:
    """Unknown ones are left out. A feature from a reverse search has a `distance` in metres."""
    place = feature["properties"]
    kind, distance = _TYPES[place["layer"]], place.get("distance_m")
    name = (place["locality"] or place["name"]) if kind == "municipality" else place["name"]
    label = [name] if kind == "municipality" else [name, place["postcode"], place["locality"]]
    worth = match_worth(place) if distance is None else 1.0
    return known(
        {
            "label": " ".join(filter(None, label)),
            "score": round(place["confidence"] * worth, _SCORE_DECIMALS),
            "id": place["id"],
            "type": kind,
            "name": name,
            "housenumber": place["house_number"],
            "street": place["street"],
            "postcode": place["postcode"],
            "city": place["locality"],
            "context": ", ".join(filter(None, (place["county"], place["region"]))) or None,
            "distance": distance,
        }
    )


def _code(text: str) -> str:
    return "".join(fold_words(text))
