"""Photon's API."""

from collections.abc import Collection
from typing import Any

from fastapi import Request, Response

from service.answers import Feature
from service.api.wire import JsonResponse
from service.dialects import asking, credits
from service.dialects.dialect import Dialect
from service.dialects.parameters import Parameters, clamp, preferred_language, quoted
from service.dialects.places import HOUSE_LAYERS, STREET_LAYERS, box_around, known, with_properties
from service.errors import InvalidRequest
from service.limits import MAX_LIMIT

_SEARCH_LIMIT, _REVERSE_LIMIT = 15, 1
_MAX_RADIUS_KM = 5000
_COMMON = "limit", "lang", "layer", "osm_tag", "countrycode", "dedupe", "debug", "lat", "lon"
_SEARCH = *_COMMON, "bbox", "zoom", "location_bias_scale"
_REVERSE = *_COMMON, "radius", "distance_sort"
_STRUCTURED = "housenumber", "street", "district", "city", "county", "state", "postcode"
# Photon's layers as Waypost's.
_LAYERS = {
    "house": HOUSE_LAYERS,
    "street": STREET_LAYERS,
    "locality": (),
    "district": ("neighbourhood",),
    "city": ("locality",),
    "county": ("county",),
    "state": ("region",),
    "country": ("country",),
    "other": ("postalcode",),
}
_TYPES = {layer: own for own, layers in _LAYERS.items() for layer in layers}
# For the other types the tag is "place", with the type as its value.
_OSM_TAGS = {"street": ("highway", "road"), "district": ("place", "suburb"), "other": ("place", "postcode")}


def _refusal(_: Request, status: int, detail: str) -> Response:
    return JsonResponse({"message": detail}, status)


dialect = Dialect("/photon", _refusal)


@dialect.endpoint("/api")
async def search(request: Request) -> Response:
    query = _parameters(request, (*_SEARCH, "q"))
    return _answer(await asking.search_as_typed(request, {"text": query.required_text("q"), **_search_options(query)}))


@dialect.endpoint("/structured")
async def search_structured(request: Request) -> Response:
    query = _parameters(request, (*_SEARCH, *_STRUCTURED))
    options = _search_options(query)
    number, street, district, city, county, state, postcode = map(query.text, _STRUCTURED)
    fields = asking.structured([f"{number} {street}".strip()], district, city, county, state, postcode, "")
    if not fields and not options["country"]:
        raise InvalidRequest(f"At least one of these is required: countrycode, {', '.join(_STRUCTURED)}.")
    answer = await asking.geocode(request, (fields or {"country_name": options["country"]}) | options)
    return _answer(answer["features"])


@dialect.endpoint("/reverse")
async def reverse(request: Request) -> Response:
    query = _parameters(request, _REVERSE)
    item = query.point(is_required=True) | _options(query, _REVERSE_LIMIT)
    return _answer(await asking.reverse_within(request, item, query.number("radius", 0, _MAX_RADIUS_KM)))


@dialect.endpoint("/status")
async def status(request: Request) -> Response:
    return JsonResponse({"status": "Ok", "import_date": credits.data_date(request)})


def _parameters(request: Request, names: Collection[str]) -> Parameters:
    query = Parameters(request)
    for name in query.given:
        if name not in names:
            raise InvalidRequest(f"Unknown parameter {quoted(name)}. The known ones are {', '.join(sorted(names))}.")
    query.refuse("osm_tag", "Waypost keeps no OpenStreetMap tags. Filter by layer instead")
    return query


def _options(query: Parameters, default_limit: int) -> dict[str, Any]:
    lang = query.text("lang")
    if lang and lang != "default" and not preferred_language(lang):
        raise InvalidRequest(f"lang: {quoted(lang)} is not a language code, such as de, or default.")
    return {
        "limit": clamp(query.integer("limit", default_limit), 1, MAX_LIMIT),
        "lang": None if lang == "default" else query.language("lang"),
        "country": query.countries("countrycode"),
        "layers": query.layers("layer", _LAYERS),
    }


def _search_options(query: Parameters) -> dict[str, Any]:
    return _options(query, _SEARCH_LIMIT) | query.point() | {"bbox": ",".join(map(str, query.corners("bbox"))) or None}


def _answer(found: list[Feature]) -> Response:
    features = [with_properties(feature, _properties(feature)) for feature in found]
    return JsonResponse({"type": "FeatureCollection", "features": features})


def _properties(feature: Feature) -> dict[str, Any]:
    place, box = feature["properties"], box_around(feature)
    kind = _TYPES[place["layer"]]
    osm_key, osm_value = _OSM_TAGS.get(kind, ("place", kind))
    properties = {
        "osm_key": osm_key,
        "osm_value": osm_value,
        "type": kind,
        "name": place["name"],
        "housenumber": place["house_number"],
        "street": place["street"],
        "city": place["locality"],
        "county": place["county"],
        "state": place["region"],
        "country": place["country"],
        "postcode": place["postcode"],
        "countrycode": place["country_code"],
        "extent": [box.west, box.north, box.east, box.south],
    }
    # Clients join the fields, so none repeats the name. A house has no name, and is a point.
    left_out = {"house": ("name", "extent"), "other": ("postcode",), "country": ()}.get(kind, (kind,))
    return known(properties | dict.fromkeys(left_out))
