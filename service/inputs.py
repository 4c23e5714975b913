"""What a caller may ask. These types both check a request and describe it in OpenAPI.

They are typed dicts, not models, so that checking a batch builds no object for each text.
"""

import math
import re
from typing import Annotated, Any, NotRequired

import pycountry
from pydantic import AfterValidator, ConfigDict, Discriminator, Field, Tag, with_config
from typing_extensions import TypedDict

from resolver.records import LAYERS
from service.limits import BATCH_LIMIT, MAX_BATCH_TEXTS, MAX_LIMIT, MAX_TEXT_LENGTH, SINGLE_LIMIT
from service.structured import FIELD_NAMES, is_blank

# Kosovo has no ISO code, and gazetteers agree on XK.
COUNTRY_CODES = frozenset(country.alpha_2 for country in pycountry.countries) | {"XK"}
STRING_ITEM, OBJECT_ITEM = "<string>", "<object>"

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}")
_LONGEST_QUOTE = 40
_strict = with_config(ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True))


def _country_code(code: str) -> str:
    known = code.strip().upper()
    if not code.isascii() or known not in COUNTRY_CODES:
        raise ValueError(f"{code[:_LONGEST_QUOTE]!r} is not an ISO 3166-1 alpha-2 country code, such as US or GB")
    return known


def _country_codes(codes: str) -> str:
    try:
        return ",".join({_country_code(code) for code in set(codes.split(","))})
    except ValueError as error:
        raise ValueError(f"{error}. In a structured query, a country's name goes in country_name") from None


def _language(tag: str) -> str:
    if not _LANGUAGE_TAG.fullmatch(tag):
        raise ValueError(f"{tag[:_LONGEST_QUOTE]!r} is not a language tag, such as de or pt-BR")
    return tag


def _layers(listed: str) -> str:
    names = {name.strip().lower() for name in listed.split(",")}
    if unknown := names.difference(LAYERS):
        raise ValueError(f"{min(unknown)[:_LONGEST_QUOTE]!r} is not a layer. The layers are {', '.join(LAYERS)}")
    return ",".join(sorted(names))


def numbers_in(listed: str) -> list[float]:
    """The numbers between the commas, or none if there is anything else."""
    try:
        numbers = list(map(float, listed.split(",")))
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _box(listed: str) -> str:
    match numbers_in(listed):
        case [west, south, east, north] if abs(west) <= 180 and abs(east) <= 180 and -90 <= south <= north <= 90:
            return listed
    raise ValueError("A box is west,south,east,north in degrees, such as 2.2,48.8,2.5,48.9")


def _circle(listed: str) -> str:
    match numbers_in(listed):
        case [lat, lon, km] if abs(lat) <= 90 and abs(lon) <= 180 and km > 0:
            return listed
    raise ValueError("A circle is lat,lon,km, such as 48.86,2.35,10")


def _given_options(fields: dict[str, Any]) -> dict[str, Any]:
    """Null means the same as leaving an option out."""
    given = {name: value for name, value in fields.items() if value is not None}
    if ("lat" in given) != ("lon" in given):
        raise ValueError("lat and lon must be given together")
    return given


def _one_address(text_name: str, is_required: bool) -> AfterValidator:
    def check(fields: dict[str, Any]) -> dict[str, Any]:
        parts = [name for name in FIELD_NAMES if name in fields]
        if is_required and text_name not in fields and not parts:
            raise ValueError(f"{text_name} is required, or else some of {', '.join(FIELD_NAMES)}")
        if fields.get(text_name) and (filled := [name for name in parts if not is_blank(fields[name])]):
            raise ValueError(f"Give either {text_name} or {filled[0]}, not both")
        return fields

    return AfterValidator(check)


def _item_kind(item: object) -> str | None:
    return STRING_ITEM if isinstance(item, str) else OBJECT_ITEM if isinstance(item, dict) else None


WHOLE_OPTIONS = AfterValidator(_given_options)
_STRING_OR_OBJECT = Discriminator(
    _item_kind, custom_error_type="item_type", custom_error_message="Input should be a string, or an object with a text"
)
_BATCH = Field(max_length=MAX_BATCH_TEXTS, fail_fast=True)
_StringItem = Annotated[str, Tag(STRING_ITEM)]
# The operations enforce these bounds, since in a batch they fail only their own item.
_Text = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": MAX_TEXT_LENGTH})]

_CountryHint = Annotated[
    Annotated[str, AfterValidator(_country_code)] | None,
    Field(description="The likely country, as an ISO 3166-1 alpha-2 code. The text can overrule it."),
]
_Countries = Annotated[
    Annotated[str, AfterValidator(_country_codes)] | None,
    Field(description="Answers only places in these countries: ISO 3166-1 alpha-2 codes with commas between."),
]
_Limit = Annotated[
    int | None,
    Field(ge=1, le=MAX_LIMIT, description=f"The most places. By default {SINGLE_LIMIT}, or {BATCH_LIMIT} in a batch."),
]
_Latitude = Annotated[float | None, Field(ge=-90, le=90, description="With `lon`, prefers places near this point.")]
_Longitude = Annotated[float | None, Field(ge=-180, le=180, description="With `lat`, prefers places near this point.")]
_Language = Annotated[
    Annotated[str, AfterValidator(_language)] | None,
    Field(description="The language of the names in the answer, where the gazetteer has them in it."),
]
_Layers = Annotated[
    Annotated[str, AfterValidator(_layers)] | None,
    Field(description=f"Answers only these layers, with commas between: any of {', '.join(LAYERS)}."),
]
_Box = Annotated[
    Annotated[str, AfterValidator(_box)] | None,
    Field(description="Answers only points in this box: `west,south,east,north`."),
]
_Circle = Annotated[
    Annotated[str, AfterValidator(_circle)] | None,
    Field(description="Answers only points in this circle: `lat,lon,km`."),
]


def _part(description: str) -> Any:
    return Field(description=f"In place of one text: {description}.")


class ParseOptions(TypedDict, total=False):
    country_hint: _CountryHint
    normalize: Annotated[bool | None, Field(description="Adds `formatted` and `match_key` to the parse.")]


class ResultOptions(TypedDict, total=False):
    country: _Countries
    layers: _Layers
    bbox: _Box
    circle: _Circle
    limit: _Limit
    lang: _Language


class Focus(TypedDict, total=False):
    lat: _Latitude
    lon: _Longitude


class GeocodeOptions(ParseOptions, ResultOptions, Focus, total=False):
    debug: Annotated[bool | None, Field(description="Adds every candidate with the terms of its score.")]


class AddressParts(TypedDict, total=False):
    street: Annotated[str | None, _part("the street line, with its number and unit")]
    locality: Annotated[str | None, _part("the town")]
    region: Annotated[str | None, _part("the state, province or county, by name or code")]
    postcode: Annotated[str | None, _part("the postcode")]
    country_name: Annotated[str | None, _part("the country, by name or code")]


@_strict
class ParseRequest(ParseOptions):
    text: _Text
    """The address, as a person typed it."""


@_strict
class GeocodeRequest(AddressParts, GeocodeOptions):
    q: NotRequired[_Text]
    """The address or place, as a person typed it."""


@_strict
class ReverseRequest(ResultOptions):
    lat: Annotated[float, Field(ge=-90, le=90, description="The latitude, in WGS 84.")]
    lon: Annotated[float, Field(ge=-180, le=180, description="The longitude.")]


@_strict
class AutocompleteRequest(ResultOptions, Focus):
    q: _Text
    """What has been typed so far. Its last word may be incomplete."""


@_strict
class ParseItem(ParseOptions):
    """A text with options of its own, which replace the batch's."""

    text: str


@_strict
class GeocodeItem(AddressParts, GeocodeOptions):
    """A text or an address's parts, with options of its own, which replace the batch's."""

    text: NotRequired[str]


# What a shape must meet beyond its fields' types.
ONE_ADDRESS = {GeocodeRequest: _one_address("q", True), GeocodeItem: _one_address("text", False)}
_GeocodeObject = Annotated[GeocodeItem, ONE_ADDRESS[GeocodeItem], WHOLE_OPTIONS, Tag(OBJECT_ITEM)]


@_strict
class ParseBatchRequest(ParseOptions):
    texts: Annotated[
        list[Annotated[_StringItem | Annotated[ParseItem, WHOLE_OPTIONS, Tag(OBJECT_ITEM)], _STRING_OR_OBJECT]], _BATCH
    ]


@_strict
class GeocodeBatchRequest(GeocodeOptions):
    texts: Annotated[list[Annotated[_StringItem | _GeocodeObject, _STRING_OR_OBJECT]], _BATCH]


def batch_items(batch: Any) -> list[Any]:
    """A checked batch as items, each with the batch's options under its own."""
    shared = {name: value for name, value in batch.items() if name != "texts"}
    return [shared | ({"text": item} if isinstance(item, str) else item) for item in batch["texts"]]
