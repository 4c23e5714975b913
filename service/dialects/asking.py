"""Puts a dialect's question to Waypost. Items have Waypost's own names, and None for an option that is not given."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request

from model_store.text.folding import fold_words
from service import operations
from service.answers import Feature, GeocodeAnswer, ParseAnswer
from service.api.work import work_of
from service.countries import spelt_country
from service.dialects.places import AREA_LAYERS, known
from service.inputs import AutocompleteRequest, GeocodeItem, ParseRequest, ReverseRequest
from service.structured import is_blank
from service.validation import validate

Item = Mapping[str, Any]

_USUAL_RADIUS_KM = 1
_LIKELY = 0.5
_LEAST_PARTS = 3
_FIRST_COMPLETIONS = 10


async def parse(request: Request, text: str) -> ParseAnswer:
    return await work_of(request).parse(validate(ParseRequest, {"text": text}))


async def geocode(request: Request, item: Item) -> GeocodeAnswer:
    return await work_of(request).geocode(validate(GeocodeItem, known(item)))


async def autocomplete(request: Request, item: Item) -> list[Feature]:
    fields = {name: value for name, value in item.items() if name not in ("text", "country_hint")}
    checked = validate(AutocompleteRequest, known(fields) | {"q": item["text"]})
    return (await work_of(request).autocomplete(checked))["features"]


async def reverse(request: Request, item: Item) -> list[Feature]:
    return (await work_of(request).reverse(validate(ReverseRequest, known(item))))["features"]


async def search_as_typed(request: Request, item: Item) -> list[Feature]:
    """For peers with one endpoint for whole and half-typed texts. The first result does not depend on the limit.

    Geocoding takes "Berl" for a misspelt Bern, so its best place goes before the completions only if it bears the
    very name that was typed, or is among the first completions too.
    """
    answer = await geocode(request, item)
    found = answer["features"]
    if _is_whole_address(answer):
        return found
    wider = {**item, "limit": max(item["limit"], _FIRST_COMPLETIONS)}
    completions = await autocomplete(request, wider)
    completed = {feature["properties"]["id"] for feature in completions[:_FIRST_COMPLETIONS]}
    if hint := item.get("country_hint"):
        # Autocomplete takes no hint.
        completions = await autocomplete(request, wider | {"country": hint}) + completions
    meant = [
        feature
        for feature in found[:1]
        if (place := feature["properties"])["confidence"] >= _LIKELY
        and (place["id"] in completed or fold_words(place["name"]) == fold_words(item["text"]))
    ]
    by_id: dict[str, Feature] = {}
    for feature in meant + completions + found:
        by_id.setdefault(feature["properties"]["id"], feature)
    return list(by_id.values())[: item["limit"]]


def _is_whole_address(answer: GeocodeAnswer) -> bool:
    """Whether the text has several parts, and the best place bears out the last of them to its last letter."""
    spans, features = answer["parse"]["spans"], answer["features"]
    if len(spans) < _LEAST_PARTS or not features or (best := features[0]["properties"])["confidence"] < _LIKELY:
        return False
    names = best["locality"], best["postcode"], best["country"]
    return fold_words(spans[-1]["text"]) in [fold_words(name) for name in names if name]


async def reverse_within(request: Request, item: Item, radius_km: float | None) -> list[Feature]:
    """With no radius, the usual one, or else the nearest place: a town is one point here, and may be far from it."""
    found = await reverse(request, item)
    radius_m = 1000 * (_USUAL_RADIUS_KM if radius_km is None else radius_km)
    within = [
        feature
        for feature in found
        if feature["properties"]["distance_m"] <= radius_m
        or (radius_km is None and feature["properties"]["layer"] in AREA_LAYERS)
    ]
    return within or (found[:1] if radius_km is None else [])


def areas_around(request: Request, feature: Feature) -> dict[str, tuple[str, str | None]]:
    """By layer, the id and the abbreviation of each area that a place lies in."""
    return operations.areas_around(request.state.resolver, feature["properties"]["id"])


def structured(
    street_line: list[str], district: str, city: str, county: str, state: str, postcode: str, country: str
) -> dict[str, str]:
    """A peer's fields as the address of an item, or nothing if all are empty. Waypost has fewer fields."""
    if is_blank(city):
        district, city = "", district
    if is_blank(city) and is_blank(postcode) and not is_blank(county) and not is_blank(state):
        # One field stands for both, and here both are needed. In a text, the country "CA" would be California.
        return {"text": _joined(*street_line, county, state, spelt_country(country))}
    fields = {
        "street": _joined(*street_line, district),
        "locality": city,
        "region": county if is_blank(state) else state,
        "postcode": postcode,
        "country_name": country,
    }
    return {name: value for name, value in fields.items() if value}


def _joined(*parts: str) -> str:
    return ", ".join(part for part in parts if not is_blank(part))
