"""Compares parses with labelled rows. Figures are percentages, except the calibration error."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from service.parser.parser import Parser
from train.corpus.records import Row

Extent = tuple[str, int, int]

_ROWS_AT_ONCE = 2000
_CONFIDENCE_BINS = 10
_TOWN_TAGS = ("locality", "municipality")
_PLACE_TAGS = (*_TOWN_TAGS, "region", "prefecture")


class Verdict(NamedTuple):
    """A row's spans and the parser's, both without punctuation at their edges."""

    row: Row
    wanted: frozenset[Extent]
    found: frozenset[Extent]
    confidence: float
    country: str | None

    @property
    def is_right(self) -> bool:
        return self.wanted == self.found


def judge(parser: Parser, rows: Sequence[Row], hints: Sequence[str | None] | None = None) -> list[Verdict]:
    verdicts = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        parses = parser.parse([row.text for row in rows[part]], hints[part] if hints else None)
        for row, parse in zip(rows[part], parses, strict=True):
            found = _trimmed(row.text, ((span.tag, span.start, span.end) for span in parse.spans))
            verdicts.append(Verdict(row, _trimmed(row.text, row.spans), found, parse.confidence, parse.country_code))
    return verdicts


def right(verdicts: Sequence[Verdict]) -> float | None:
    """Whole addresses with every span right."""
    return percent(verdict.is_right for verdict in verdicts)


def town_right(verdicts: Sequence[Verdict]) -> float | None:
    return percent(span in v.found for v in verdicts for span in v.wanted if span[0] in _TOWN_TAGS)


def town_lost(verdicts: Sequence[Verdict]) -> float | None:
    """Towns that get no tag at all."""
    return percent(not tags for tags in _tags_found_on(_TOWN_TAGS, verdicts))


def place_as_postcode(verdicts: Sequence[Verdict]) -> float | None:
    return percent("postcode" in tags for tags in _tags_found_on(_PLACE_TAGS, verdicts))


def boundaries(verdicts: Sequence[Verdict]) -> float | None:
    """Of the spans that get their tag somewhere, those that also get both edges right."""
    return percent(
        span in verdict.found for verdict in verdicts for span in verdict.wanted if span[0] in _tags_on(span, verdict)
    )


def country_right(verdicts: Sequence[Verdict]) -> float | None:
    return percent(verdict.country == verdict.row.country for verdict in verdicts if verdict.row.country)


def calibration_error(verdicts: Sequence[Verdict]) -> float | None:
    return calibration_error_of([(verdict.confidence, verdict.is_right) for verdict in verdicts])


def calibration_error_of(outcomes: Sequence[tuple[float, bool]]) -> float | None:
    """From pairs of a confidence and whether the answer was right."""
    gaps: dict[int, float] = defaultdict(float)
    for confidence, is_right in outcomes:
        gaps[min(int(confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)] += confidence - is_right
    return round(sum(map(abs, gaps.values())) / len(outcomes), 4) if outcomes else None


MEASURES: dict[str, Callable[[Sequence[Verdict]], float | None]] = {
    measure.__name__: measure
    for measure in (right, town_right, town_lost, place_as_postcode, boundaries, country_right, calibration_error)
}


def summarise(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    by_locale = defaultdict(list)
    for verdict in verdicts:
        by_locale[verdict.row.country or "none"].append(verdict)
    locales = {
        locale: {"rows": len(own), "right": right(own), "town_lost": town_lost(own), "f1": _span_scores(own)["f1"]}
        for locale, own in sorted(by_locale.items())
    }
    overall = {name: measure(verdicts) for name, measure in MEASURES.items()}
    return {"rows": len(verdicts), **overall, "tags": _tag_scores(verdicts), "locales": locales}


def _tag_scores(verdicts: Sequence[Verdict]) -> dict[str, dict[str, float]]:
    wanted = Counter(span[0] for verdict in verdicts for span in verdict.wanted)
    found = Counter(span[0] for verdict in verdicts for span in verdict.found)
    agreed = Counter(span[0] for verdict in verdicts for span in verdict.wanted & verdict.found)
    return {tag: _scores(wanted[tag], found[tag], agreed[tag]) for tag in sorted(wanted | found)}


def _span_scores(verdicts: Sequence[Verdict]) -> dict[str, float]:
    counts = [(len(v.wanted), len(v.found), len(v.wanted & v.found)) for v in verdicts]
    return _scores(*map(sum, zip(*counts, strict=True)))


def _scores(wanted: int, found: int, agreed: int) -> dict[str, float]:
    shares = {"precision": (agreed, found), "recall": (agreed, wanted), "f1": (2 * agreed, wanted + found)}
    return {"spans": wanted} | {name: round(100 * part / max(whole, 1), 2) for name, (part, whole) in shares.items()}


def _tags_found_on(tags: Sequence[str], verdicts: Sequence[Verdict]) -> Iterable[set[str]]:
    return (_tags_on(span, verdict) for verdict in verdicts for span in verdict.wanted if span[0] in tags)


def _tags_on(span: Extent, verdict: Verdict) -> set[str]:
    return {tag for tag, start, end in verdict.found if start < span[2] and span[1] < end}


def _trimmed(text: str, spans: Iterable[Extent]) -> frozenset[Extent]:
    trimmed = []
    for tag, start, end in spans:
        while start < end and not text[start].isalnum():
            start += 1
        while start < end and not text[end - 1].isalnum():
            end -= 1
        if start < end:
            trimmed.append((tag, start, end))
    return frozenset(trimmed)


def percent(facts: Iterable[bool]) -> float | None:
    counts = Counter(facts)
    return round(100 * counts[True] / counts.total(), 2) if counts else None
