"""What the resolver answers."""

from collections.abc import Sequence
from typing import NamedTuple

from model_store.labels import Span


class Match(NamedTuple):
    """A point and its properties. Every name comes from the gazetteer."""

    lat: float
    lon: float
    id: str
    source: str
    name: str
    label: str
    layer: str
    match: str
    confidence: float
    uncertainty_m: int
    country_code: str
    country: str | None = None
    region: str | None = None
    county: str | None = None
    locality: str | None = None
    postcode: str | None = None
    street: str | None = None
    house_number: str | None = None


class Explained(NamedTuple):
    """A candidate with its score, each term's value and weight, and the reading that led to it."""

    match: Match
    score: float
    terms: dict[str, tuple[float, float]]
    spans: Sequence[Span]
