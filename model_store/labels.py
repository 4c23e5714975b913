"""The tags, their BIO label ids and the span type."""

from typing import NamedTuple

# Append only: bundles store label ids, which follow this order.
TAGS = (
    "country",
    "region",
    "locality",
    "dependent_locality",
    "postcode",
    "subregion",
    "cedex",
    "venue",
    "street",
    "house_number",
    "street_prefix",
    "street_suffix",
    "unit",
    "po_box",
    "intersection_a",
    "intersection_b",
    "prefecture",
    "municipality",
    "district",
    "block",
    "sub_block",
    "building_number",
    "building_name",
)
STREET_TAGS = ("street_prefix", "street", "street_suffix")

LABELS = ("O", *(f"{position}-{tag}" for tag in TAGS for position in "BI"))
LABEL_IDS = {label: index for index, label in enumerate(LABELS)}
OUTSIDE = LABEL_IDS["O"]


class Span(NamedTuple):
    """A tagged stretch of the user's text; `start` and `end` count code points."""

    tag: str
    text: str
    start: int
    end: int
    confidence: float = 1.0


class Field(NamedTuple):
    """A stretch of a text that the caller has labelled: it is one span of a single tag, or any spans of several."""

    tags: frozenset[str]
    start: int
    end: int


class Reading(NamedTuple):
    """Another way to tag a text, with the log of its odds against the best way."""

    spans: list[Span]
    log_odds: float


def may_follow(previous: str, label: str) -> bool:
    """The BIO rule: an inside label only continues a span of its own tag. A text starts as if after "O"."""
    return not label.startswith("I-") or previous[2:] == label[2:]
