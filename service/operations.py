"""The one `parse` and the one `geocode` behind every interface: checked items in, answers out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from model_store.labels import STREET_TAGS
from resolver.match import Match
from resolver.query import Query
from service.answers import Feature, GeocodeAnswer, ItemError, ParseAnswer, PlaceProperties, TaggedSpan
from service.errors import InvalidRequest
from service.inputs import GeocodeItem, ParseItem
from service.limits import MAX_TEXT_LENGTH

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parse, Parser

Answer = TypeVar("Answer", ParseAnswer, GeocodeAnswer)

_STREET_TAGS = frozenset(STREET_TAGS)


def parse(parser: "Parser", items: Sequence[ParseItem]) -> list[ParseAnswer]:
    """An answer for each item, in order. An empty or over-long text gets an empty answer with an `error`."""
    answers = []
    for item, parsed in zip(items, _run_parser(parser, items), strict=True):
        text = item["text"]
        answers.append(_parse_answer(parsed) if parsed.text else {**_empty_parse(text), "error": _text_error(text)})
    return answers


def geocode(
    parser: "Parser", resolver: "Resolver", items: Sequence[GeocodeItem], default_limit: int
) -> list[GeocodeAnswer]:
    """Like `parse`, with each item's places."""
    pairs = list(zip(items, _run_parser(parser, items), strict=True))
    queries = [_query(item, parsed, parser, default_limit) for item, parsed in pairs if parsed.text]
    matches = iter(resolver.resolve(queries))
    return [
        _collection(next(matches), _parse_answer(parsed))
        if parsed.text
        else {**_collection([], _empty_parse(item["text"])), "error": _text_error(item["text"])}
        for item, parsed in pairs
    ]


def single(answers: list[Answer]) -> Answer:
    """The answer to a lone text. With no other item to spare, its error fails the request."""
    [answer] = answers
    if "error" in answer:
        raise InvalidRequest(answer["error"]["detail"])
    return answer


def _run_parser(parser: "Parser", items: Sequence[ParseItem | GeocodeItem]) -> "list[Parse]":
    """An over-long text is parsed as an empty one, which keeps its place and costs nothing."""
    texts = [item["text"] if len(item["text"]) <= MAX_TEXT_LENGTH else "" for item in items]
    return parser.parse(texts, [item.get("country_hint") for item in items])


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


def _query(item: GeocodeItem, parsed: "Parse", parser: "Parser", default_limit: int) -> Query:
    countries, lat, lon = item.get("country"), item.get("lat"), item.get("lon")
    return Query(
        text=parsed.text,
        spans=parsed.spans,
        parsed_countries=parser.likely_countries(parsed),
        limit=item.get("limit") or default_limit,
        countries=frozenset(countries.split(",") if countries else ()),
        country_hint=item.get("country_hint"),
        focus=None if lat is None or lon is None else (lat, lon),
        lang=item.get("lang"),
    )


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
