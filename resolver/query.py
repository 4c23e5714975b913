"""What the resolver is asked."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from model_store.labels import STREET_TAGS, Reading, Span
from resolver.scope import UNFILTERED, Scope

_LEAST_CONFIDENCE = 0.01


def joined_parts(spans: Sequence[Span]) -> dict[str, str]:
    """Each tag's spans, joined in order. The street comes whole, with its prefix and suffix."""
    parts: dict[str, str] = {}
    for span in spans:
        part = "street" if span.tag in STREET_TAGS else span.tag
        parts[part] = f"{parts[part]} {span.text}" if part in parts else span.text
    return parts


@dataclass
class Query:
    """A parsed text and the caller's options. `countries` and `scope` filter; the hint and `focus` prefer."""

    text: str
    spans: Sequence[Span]
    parsed_countries: Mapping[str, float] = field(default_factory=dict)
    other_readings: Callable[[], Sequence[Reading]] = tuple
    """Called only when `spans` resolve badly."""
    is_structured: bool = False
    """Whether the caller labelled the spans, so that they are not second-guessed."""
    limit: int = 5
    countries: frozenset[str] = frozenset()
    country_hint: str | None = None
    focus: tuple[float, float] | None = None
    lang: str | None = None
    scope: Scope = UNFILTERED
    wants_rivals: bool = False
    """Whether to score the places that cannot win too, as explaining and fitting the ranking need."""

    def __post_init__(self) -> None:
        self.tags = [span.tag for span in self.spans]

    @cached_property
    def span_surprise(self) -> float:
        """Minus the log of the product of the spans' confidences."""
        return -sum([math.log(max(span.confidence, _LEAST_CONFIDENCE)) for span in self.spans])

    @cached_property
    def untagged_share(self) -> float:
        """The share of the text's letters that lie in no span."""
        letters = sum(map(str.isalpha, self.text))
        return 1 - sum(map(str.isalpha, "".join([span.text for span in self.spans]))) / letters if letters else 0.0
