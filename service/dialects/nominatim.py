"""Nominatim's API."""

import re
from typing import Any

import orjson
from fastapi import Request, Response
from starlette.responses import PlainTextResponse

from resolver.geometry import is_on_earth
from resolver.records import LAYERS
from service.answers import Feature
from service.api.wire import JsonResponse
from service.dialects import asking, credits, nominatim_xml
from service.dialects.dialect import Dialect
from service.dialects.nominatim_places import GEOMETRIES, Wanted, as_geocodejson, as_geojson, as_json
from service.dialects.nominatim_xml import XmlResponse
from service.dialects.parameters import Parameters, clamp
from service.dialects.places import STREET_LAYERS, numeric_id
from service.errors import InvalidRequest
from service.limits import MAX_LIMIT

_FORMATS = "xml", "json", "jsonv2", "geojson", "geocodejson"
_STRUCTURED = "amenity", "street", "city", "county", "state", "postalcode", "country"
_DEFAULT_LIMIT = 10
_NO_MATCH = "Unable to geocode"
_TOWN_LAYERS = "neighbourhood", "locality"
_THEMES = {"address": LAYERS} | dict.fromkeys(("poi", "railway", "natural", "manmade"), ())
_FEATURE_TYPES = {
    "country": ("country",),
    "state": ("region",),
    "city": ("locality",),
    "settlement": (*_TOWN_LAYERS, "county", "region"),
}
_HOUSE_ZOOM = 18
# The zoom from which each layer is answered. Houses, and so every layer, come at the last.
_FIRST_ZOOM = {
    "country": 0,
    "region": 5,
    "county": 8,
    "locality": 10,
    "neighbourhood": 13,
    **dict.fromkeys(STREET_LAYERS, 16),
}
_DEGREES = r"([-+]?[0-9]{1,3}\.[0-9]+)"
_COORDINATES = re.compile(rf"[(\[]?{_DEGREES}[\s,]+{_DEGREES}[)\]]?")
_CALLBACK = re.compile(r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*)*", re.ASCII)


def _refusal(request: Request, status: int, detail: str) -> Response:
    error = {"code": status, "message": detail}
    if request.query_params.get("format") == "xml":
        return XmlResponse(nominatim_xml.error(error), status)
    return JsonResponse({"error": error}, status)


dialect = Dialect("/nominatim", _refusal)


@dialect.endpoint("/search", "/search.php")
async def search(request: Request) -> Response:
    query = Parameters(request)
    output = _Output(request, query, is_reverse=False)
    text, parts = query.text("q"), list(map(query.text, _STRUCTURED))
    if text and any(parts):
        raise InvalidRequest(f"Give either q or some of {', '.join(_STRUCTURED)}, not both.")
    if "q" not in query.given and not any(parts):
        raise InvalidRequest(f"Nothing to search for: give q, or some of {', '.join(_STRUCTURED)}.")
    limit, excluded = int(clamp(query.integer("limit", _DEFAULT_LIMIT), 1, MAX_LIMIT)), _excluded_ids(query)
    box, focus = _viewbox(query)
    options = _options(query) | {"limit": min(limit + len(excluded), MAX_LIMIT), "bbox": box}
    options["layers"] = query.layers("featureType", _FEATURE_TYPES) or query.layers("featuretype", _FEATURE_TYPES)
    address = {"text": text} if text else asking.structured(parts[:2], "", *parts[2:])
    if point := _point_in(text):
        found = await asking.reverse(request, options | point | {"limit": 1})
    else:
        found = (await asking.geocode(request, address | options | focus))["features"] if address else []
    found = [feature for feature in found if str(numeric_id(feature["properties"])) not in excluded]
    return output.answer(found[:limit], text or ", ".join(filter(None, parts)))


@dialect.endpoint("/reverse", "/reverse.php")
async def reverse(request: Request) -> Response:
    query = Parameters(request)
    output = _Output(request, query, is_reverse=True)
    point, zoom = query.point(is_required=True), max(query.integer("zoom", _HOUSE_ZOOM), 0)
    layers = ",".join(layer for layer, first in _FIRST_ZOOM.items() if zoom >= first) if zoom < _HOUSE_ZOOM else None
    found = await asking.reverse(request, point | _options(query) | {"limit": 1, "layers": layers})
    return output.answer(found, f"{point['lat']},{point['lon']}")


@dialect.endpoint("/status", "/status.php")
async def status(request: Request) -> Response:
    if Parameters(request).choice("format", ("text", "json"), "text") == "text":
        return PlainTextResponse("OK")
    versions = {"software_version": credits.VERSION, "database_version": credits.VERSION}
    return JsonResponse({"status": 0, "message": "OK", "data_updated": credits.data_date(request), **versions})


class _Output:
    """Writes places in the format that a request asks for."""

    def __init__(self, request: Request, query: Parameters, is_reverse: bool) -> None:
        self._request = request
        self._is_reverse = is_reverse
        self._licence = credits.licence(request)
        self._format = query.choice("format", _FORMATS, "xml" if is_reverse else "jsonv2")
        self._wanted = Wanted(
            _flag(query, "addressdetails", default=is_reverse),
            _flag(query, "extratags"),
            _flag(query, "namedetails"),
            [name for name in GEOMETRIES if _flag(query, f"polygon_{name}")],
        )
        self._callback = query.text("json_callback")
        if self._callback and not _CALLBACK.fullmatch(self._callback):
            raise InvalidRequest("json_callback must be the name of a JavaScript function.")

    def answer(self, found: list[Feature], asked: str) -> Response:
        if self._format == "xml":
            places = self._places(found)
            if self._is_reverse:
                return XmlResponse(nominatim_xml.reverse_result(places, asked, self._licence, _NO_MATCH))
            return XmlResponse(nominatim_xml.search_results(places, asked, self._licence))
        body = {"error": _NO_MATCH} if self._is_reverse and not found else self._json(found, asked)
        if not self._callback:
            return JsonResponse(body)
        # Inside JSON's strings, these would end a script element, or a line of older JavaScript.
        argument = re.sub("[<\u2028\u2029]", lambda sign: f"\\u{ord(sign[0]):04x}", orjson.dumps(body).decode())
        return Response(f"{self._callback}({argument})", media_type="application/javascript; charset=utf-8")

    def _json(self, found: list[Feature], asked: str) -> object:
        if self._format == "geojson":
            features = [as_geojson(feature, self._region_code(feature), self._wanted) for feature in found]
            return {"type": "FeatureCollection", "licence": self._licence, "features": features}
        if self._format == "geocodejson":
            geocoding = {"version": "0.1.0", "attribution": self._licence, "licence": self._licence, "query": asked}
            features = [as_geocodejson(feature, self._wanted) for feature in found]
            return {"type": "FeatureCollection", "geocoding": geocoding, "features": features}
        places = [place | {"licence": self._licence} for place in self._places(found)]
        return places[0] if self._is_reverse else places

    def _places(self, found: list[Feature]) -> list[dict[str, Any]]:
        class_key = "category" if self._format == "jsonv2" else "class"
        return [as_json(feature, self._region_code(feature), self._wanted, class_key) for feature in found]

    def _region_code(self, feature: Feature) -> str | None:
        """In ISO 3166-2."""
        areas = asking.areas_around(self._request, feature) if self._wanted.address else {}
        _, code = areas.get("region", (None, None))
        return code and f"{feature['properties']['country_code']}-{code}"


def _options(query: Parameters) -> dict[str, Any]:
    # Every place here is in the theme "address", so the filter has only to include it.
    query.layers("layer", _THEMES)
    return {"lang": query.language("accept-language"), "country": query.countries("countrycodes")}


def _flag(query: Parameters, name: str, default: bool = False) -> bool:
    return query.text(name) != "0" if name in query.given else default


def _viewbox(query: Parameters) -> tuple[str | None, dict[str, float]]:
    """As a filter and as a focus, of which at most one is set."""
    if not (corners := query.corners("viewbox")):
        return None, {}
    (west, east), (south, north) = sorted(corners[::2]), sorted(corners[1::2])
    if _flag(query, "bounded"):
        return f"{west},{south},{east},{north}", {}
    return None, {"lat": (south + north) / 2, "lon": (west + east) / 2}


def _excluded_ids(query: Parameters) -> set[str]:
    ids = set(query.listed("exclude_place_ids"))
    if not all(map(str.isdecimal, ids)):
        raise InvalidRequest("exclude_place_ids must list the place_id numbers of earlier answers.")
    return ids


def _point_in(text: str) -> dict[str, float]:
    """The point, if the text is only a latitude and a longitude."""
    pair = _COORDINATES.fullmatch(text)
    if not pair or not is_on_earth(lat := float(pair[1]), lon := float(pair[2])):
        return {}
    return {"lat": lat, "lon": lon}
