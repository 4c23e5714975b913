"""What a caller gets back. Answers are plain dicts; these types hold them to the OpenAPI document."""

from typing import Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

_documented = with_config(ConfigDict(use_attribute_docstrings=True))


@_documented
class ItemError(TypedDict):
    """Why one item of a batch has an empty answer."""

    type: str
    """`empty_text` or `text_too_long`."""
    detail: str


@_documented
class TaggedSpan(TypedDict):
    tag: str
    """Such as `house_number`, `street` or `locality`. New tags may be added."""
    text: str
    start: int
    """In code points: `text[start:end]` of the whole text is the span's text."""
    end: int
    confidence: float
    """The chance that this span has the right tag and bounds."""


@_documented
class ParseAnswer(TypedDict):
    text: str
    components: dict[str, str]
    """Each tag's spans, joined in order with a space. Absent tags are left out."""
    full_street: str | None
    """The street with its prefix and suffix."""
    spans: list[TaggedSpan]
    """In the text's order, never overlapping."""
    country_code: str | None
    """The likeliest country's ISO 3166-1 alpha-2 code."""
    confidence: float
    """The chance that the whole parse is right."""
    formatted: NotRequired[str | None]
    """With `normalize`: the address in its country's order and standard spellings."""
    match_key: NotRequired[str | None]
    """With `normalize`: equal for two spellings of one address. Null with no street or box."""
    error: NotRequired[ItemError]


@_documented
class Point(TypedDict):
    type: Literal["Point"]
    coordinates: tuple[float, float]
    """Longitude, then latitude, in WGS 84."""


@_documented
class PlaceProperties(TypedDict):
    """Every name comes from the gazetteer, never from the query."""

    id: str
    """`source:layer:key`. It survives a rebuild of the gazetteer."""
    source: str
    name: str
    label: str
    """The name with the areas around it, for display."""
    layer: str
    """How fine the point is, such as `address`, `postalcode` or `country`. New layers may be added."""
    match: Literal["exact", "fallback"]
    """`exact` when the finest part asked for was found."""
    confidence: float
    """The chance that the place is right at its own layer."""
    uncertainty_m: int
    """A radius meant to hold the true point about nine times in ten."""
    country_code: str
    country: str | None
    region: str | None
    county: str | None
    locality: str | None
    postcode: str | None
    street: str | None
    house_number: str | None
    distance_m: NotRequired[int]
    """From `/reverse`: the distance to a house, a town's point or the nearest part of a street; 0 inside a polygon."""


class Feature(TypedDict):
    type: Literal["Feature"]
    geometry: Point
    properties: PlaceProperties


class Term(TypedDict):
    value: float
    weight: float


@_documented
class ScoredCandidate(TypedDict):
    id: str
    label: str
    score: float
    """The sum of each term's value times its weight: the log of the odds against "none of these"."""
    terms: dict[str, Term]
    """Their names may change in any release."""
    spans: list[dict[str, str]]
    """The `tag` and `text` of each span, in the reading that led to the candidate."""


class Debug(TypedDict):
    candidates: list[ScoredCandidate]


class GeocodeAnswer(TypedDict):
    """A GeoJSON FeatureCollection, best first. It has no features when nothing matches."""

    type: Literal["FeatureCollection"]
    features: list[Feature]
    parse: ParseAnswer
    debug: NotRequired[Debug]
    error: NotRequired[ItemError]


class PlacesAnswer(TypedDict):
    """A GeoJSON FeatureCollection, best first, for a request that has no text to parse."""

    type: Literal["FeatureCollection"]
    features: list[Feature]
    parse: None


class ParseBatchAnswer(TypedDict):
    results: list[ParseAnswer]


class GeocodeBatchAnswer(TypedDict):
    results: list[GeocodeAnswer]


class Health(TypedDict):
    status: Literal["ok"]


@_documented
class Readiness(TypedDict):
    status: Literal["ready"]
    device: str
    """Where the model runs: `cpu` or `cuda`."""


@_documented
class Problem(TypedDict):
    """An RFC 9457 problem document."""

    type: str
    title: str
    status: int
    detail: str
    """Names the cause."""
