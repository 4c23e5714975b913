"""The one `parse`, `geocode` and `reverse` behind every interface: checked items in, answers out."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

from model_store.labels import STREET_TAGS, Field
from resolver.match import Match
from resolver.query import Query
from service.answers import (
    Feature,
    GeocodeAnswer,
    ItemError,
    ParseAnswer,
    PlaceProperties,
    ReverseAnswer,
    ScoredCandidate,
    TaggedSpan,
)
from service.errors import InvalidRequest
from service.inputs import GeocodeItem, ParseItem, ReverseRequest
from service.limits import MAX_DEBUG_CANDIDATES, MAX_TEXT_LENGTH, SINGLE_LIMIT
from service.structured import text_and_fields

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parse, Parser

Answer = TypeVar("Answer", ParseAnswer, GeocodeAnswer)

_STREET_TAGS = frozenset(STREET_TAGS)
_DEBUG_DIGITS = 4


def parse(parser: "Parser", items: Sequence[ParseItem]) -> list[ParseAnswer]:
    """An answer for each item, in order. An empty or over-long text gets an empty answer with an `error`."""
    texts = [item["text"] for item in items]
    return [
        _parse_answer(parsed) if parsed.text else {**_empty_parse(text), "error": _text_error(text)}
        for text, parsed in zip(texts, _run_parser(parser, texts, items), strict=True)
    ]


def geocode(
    parser: "Parser", resolver: "Resolver", items: Sequence[GeocodeItem], default_limit: int
) -> list[GeocodeAnswer]:
    """Like `parse`, with each item's places."""
    joined = [text_and_fields(item) for item in items]
    texts = [text for text, _ in joined]
    fields = {index: own for index, (_, own) in enumerate(joined) if own}
    answers: list[GeocodeAnswer] = []
    for index, parsed in enumerate(_run_parser(parser, texts, items, fields)):
        if not parsed.text:
            answers.append({**_collection([], _empty_parse(texts[index])), "error": _text_error(texts[index])})
            continue
        query = _query(items[index], parsed, parser, default_limit, is_structured=index in fields)
        answers.append(_collection(resolver.resolve([query])[0], _parse_answer(parsed)))
        if items[index].get("debug"):
            answers[-1]["debug"] = {"candidates": _scored_candidates(resolver, query)}
    return answers


def reverse(resolver: "Resolver", item: ReverseRequest) -> ReverseAnswer:
    limit, countries = item.get("limit") or SINGLE_LIMIT, _countries(item.get("country"))
    features = []
    for match, distance_m in resolver.reverse(item["lat"], item["lon"], limit, countries, item.get("lang")):
        features.append(_feature(match))
        features[-1]["properties"]["distance_m"] = distance_m
    return {"type": "FeatureCollection", "features": features, "parse": None}


def single(answers: list[Answer]) -> Answer:
    """The answer to a lone text. With no other item to spare, its error fails the request."""
    [answer] = answers
    if "error" in answer:
        raise InvalidRequest(answer["error"]["detail"])
    return answer


def _run_parser(
    parser: "Parser",
    texts: list[str],
    items: Sequence[ParseItem | GeocodeItem],
    fields: dict[int, list[Field]] | None = None,
) -> "list[Parse]":
    """An over-long text is parsed as an empty one, which keeps its place and costs nothing."""
    texts = [text if len(text) <= MAX_TEXT_LENGTH else "" for text in texts]
    return parser.parse(texts, [item.get("country_hint") for item in items], fields)


def _text_error(text: str) -> ItemError:
    if not text:
        return {"type": "empty_text", "detail": "The text is empty."}
    detail = f"The text is too long: it has {len(text)} characters, and may have {MAX_TEXT_LENGTH}."
    return {"type": "text_too_long", "detail": detail}


def _empty_parse(text: str) -> ParseAnswer:
    return {"text": text, "components": {}, "full_street": None, "spans": [], "country_code": None, "confidence": 0.0}


def _parse_answer(parsed: "Parse") -> ParseAnswer:
    components: dict[str, str] = {}
    spans: list[TaggedSpan] = []
    street = None
    for tag, text, start, end, confidence in parsed.spans:
        spans.append({"tag": tag, "text": text, "start": start, "end": end, "confidence": confidence})
        components[tag] = f"{components[tag]} {text}" if tag in components else text
        if tag in _STREET_TAGS:
            street = f"{street} {text}" if street else text
    return {
        "text": parsed.text,
        "components": components,
        "full_street": street,
        "spans": spans,
        "country_code": parsed.country_code,
        "confidence": parsed.confidence,
    }


def _query(item: GeocodeItem, parsed: "Parse", parser: "Parser", default_limit: int, is_structured: bool) -> Query:
    hint, lat, lon = item.get("country_hint"), item.get("lat"), item.get("lon")
    return Query(
        text=parsed.text,
        spans=parsed.spans,
        parsed_countries=parser.likely_countries(parsed),
        other_readings=tuple if is_structured else partial(parser.other_readings, parsed, hint),
        is_structured=is_structured,
        limit=item.get("limit") or default_limit,
        countries=_countries(item.get("country")),
        country_hint=hint,
        focus=None if lat is None or lon is None else (lat, lon),
        lang=item.get("lang"),
    )


def _countries(codes: str | None) -> frozenset[str]:
    return frozenset(codes.split(",") if codes else ())


def _scored_candidates(resolver: "Resolver", query: Query) -> list[ScoredCandidate]:
    scored: list[ScoredCandidate] = []
    for candidate in resolver.candidates(query)[:MAX_DEBUG_CANDIDATES]:
        match, weights = resolver.describe(candidate), resolver.weights.terms
        scored.append(
            {
                "id": match.id,
                "label": match.label,
                "score": round(candidate.score, _DEBUG_DIGITS),
                "terms": {
                    name: {"value": round(float(value), _DEBUG_DIGITS), "weight": weights[name]}
                    for name, value in candidate.terms.items()
                    if value
                },
                "spans": [{"tag": span.tag, "text": span.text} for span in candidate.query.spans],
            }
        )
    return scored


def _collection(matches: list[Match], parsed: ParseAnswer) -> GeocodeAnswer:
    return {"type": "FeatureCollection", "features": list(map(_feature, matches)), "parse": parsed}


def _feature(match: Match) -> Feature:
    properties = match._asdict()
    coordinates = properties.pop("lon"), properties.pop("lat")
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": coordinates},
        "properties": cast(PlaceProperties, properties),
    }
