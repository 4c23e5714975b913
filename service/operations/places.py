"""Geocoding in every direction, as answers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from resolver.geometry import Box
from resolver.match import Explained, Match
from resolver.query import Query
from resolver.scope import UNFILTERED, Circle, Scope
from service.answers import Feature, GeocodeAnswer, PlaceProperties, PlacesAnswer, ScoredCandidate
from service.errors import InvalidRequest
from service.inputs import AutocompleteRequest, GeocodeItem, ReverseRequest, numbers_in
from service.limits import MAX_DEBUG_CANDIDATES, MAX_TEXT_LENGTH, SINGLE_LIMIT
from service.operations.parsing import parse_with_answers
from service.structured import FIELD_NAMES, text_and_fields

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parse, Parser

_DEBUG_DIGITS = 4
_ADDRESS_KEYS = {"text", *FIELD_NAMES}
_PROPERTIES = Match._fields[2:]


def geocode(
    parser: "Parser", resolver: "Resolver", items: Sequence[GeocodeItem], default_limit: int
) -> list[GeocodeAnswer]:
    """Like `parse`, with each item's places."""
    joined = [text_and_fields(item) for item in items]
    fields = {index: own for index, (_, own) in enumerate(joined) if own}
    parses = parse_with_answers(parser, [text for text, _ in joined], items, fields)
    queries = [
        _query(items[index], parsed, parser, default_limit, index in fields) for index, (parsed, _) in enumerate(parses)
    ]
    answers: list[GeocodeAnswer] = []
    for item, (_, parse_answer), query, matches in zip(items, parses, queries, resolver.resolve(queries), strict=True):
        answers.append({"type": "FeatureCollection", "features": list(map(_feature, matches)), "parse": parse_answer})
        if "error" in parse_answer:
            answers[-1]["error"] = parse_answer.pop("error")
        elif item.get("debug"):
            answers[-1]["debug"] = {"candidates": list(map(_scored, resolver.explain(query, MAX_DEBUG_CANDIDATES)))}
    return answers


def reverse(resolver: "Resolver", item: ReverseRequest) -> PlacesAnswer:
    limit, countries = item.get("limit") or SINGLE_LIMIT, _names(item.get("country"))
    found = resolver.reverse(item["lat"], item["lon"], limit, countries, item.get("lang"), _scope(item))
    features = [_feature(match) for match, _ in found]
    for feature, (_, distance_m) in zip(features, found, strict=True):
        feature["properties"]["distance_m"] = distance_m
    return {"type": "FeatureCollection", "features": features, "parse": None}


def autocomplete(parser: "Parser", resolver: "Resolver", item: AutocompleteRequest) -> PlacesAnswer:
    """Raises `InvalidRequest` for an empty or over-long text."""

    def read(texts: Sequence[str]) -> list[Query]:
        parses = parse_with_answers(parser, list(texts), [{}] * len(texts), {})
        return [_query(item, parsed, parser, SINGLE_LIMIT, is_structured=False) for parsed, _ in parses]

    if not 0 < len(item["q"]) <= MAX_TEXT_LENGTH:
        raise InvalidRequest(f"q has {len(item['q'])} characters, and must have 1 to {MAX_TEXT_LENGTH}.")
    matches = resolver.complete(Query(item["q"], (), **_options(item, SINGLE_LIMIT)), read)
    return {"type": "FeatureCollection", "features": list(map(_feature, matches)), "parse": None}


def places_by_id(resolver: "Resolver", ids: Sequence[str], lang: str | None = None) -> list[Feature]:
    """In order. An id that names nothing is left out."""
    return [_feature(match) for place_id in ids if (match := resolver.identified(place_id, lang))]


def areas_around(resolver: "Resolver", place_id: str) -> dict[str, tuple[str, str | None]]:
    """By layer, the id and short code, such as "VT", of the town and areas that a result lies in."""
    return resolver.areas_around(place_id)


def _query(
    item: Mapping[str, Any], parsed: "Parse", parser: "Parser", default_limit: int, is_structured: bool
) -> Query:
    readings = tuple if is_structured else partial(parser.other_readings, parsed)
    countries = parser.likely_countries(parsed)
    options = _options(item, default_limit) if item.keys() - _ADDRESS_KEYS else {"limit": default_limit}
    return Query(parsed.text, parsed.spans, countries, readings, is_structured, **options)


def _options(item: Mapping[str, Any], default_limit: int) -> dict[str, Any]:
    lat, lon = item.get("lat"), item.get("lon")
    return {
        "limit": item.get("limit") or default_limit,
        "countries": _names(item.get("country")),
        "country_hint": item.get("country_hint"),
        "focus": None if lat is None or lon is None else (lat, lon),
        "lang": item.get("lang"),
        "scope": _scope(item),
    }


def _names(listed: str | None) -> frozenset[str]:
    return frozenset(listed.split(",") if listed else ())


def _scope(item: Mapping[str, Any]) -> Scope:
    layers, box, circle = item.get("layers"), item.get("bbox"), item.get("circle")
    if not (layers or box or circle):
        return UNFILTERED
    return Scope(
        _names(layers), Box(*numbers_in(box)) if box else None, Circle(*numbers_in(circle)) if circle else None
    )


def _scored(explained: Explained) -> ScoredCandidate:
    return {
        "id": explained.match.id,
        "label": explained.match.label,
        "score": round(explained.score, _DEBUG_DIGITS),
        "terms": {
            name: {"value": round(float(value), _DEBUG_DIGITS), "weight": weight}
            for name, (value, weight) in explained.terms.items()
            if value
        },
        "spans": [{"tag": span.tag, "text": span.text} for span in explained.spans],
    }


def _feature(match: Match) -> Feature:
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": (match.lon, match.lat)},
        "properties": cast(PlaceProperties, dict(zip(_PROPERTIES, match[2:], strict=True))),
    }
