"""Parsing, as answers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from model_store.labels import STREET_TAGS, Field
from service.answers import GeocodeAnswer, ItemError, ParseAnswer, TaggedSpan
from service.errors import InvalidRequest
from service.inputs import GeocodeItem, ParseItem
from service.limits import MAX_TEXT_LENGTH

if TYPE_CHECKING:
    from service.parser.parser import Parse, Parser

Answer = TypeVar("Answer", ParseAnswer, GeocodeAnswer)

_STREET_TAGS = frozenset(STREET_TAGS)


def parse(parser: "Parser", items: Sequence[ParseItem]) -> list[ParseAnswer]:
    """An answer for each item, in order. An empty or over-long text gets an empty answer with an `error`."""
    return [answer for _, answer in parse_with_answers(parser, [item["text"] for item in items], items, {})]


def single(answers: list[Answer]) -> Answer:
    """The answer to a lone text. With no other item to spare, its error fails the request."""
    [answer] = answers
    if "error" in answer:
        raise InvalidRequest(answer["error"]["detail"])
    return answer


def parse_with_answers(
    parser: "Parser", texts: list[str], items: Sequence[ParseItem | GeocodeItem], fields: dict[int, list[Field]]
) -> "list[tuple[Parse, ParseAnswer]]":
    """Each text's parse and its answer, which has an `error` if the text is empty or too long."""
    # An over-long text is parsed as an empty one, which keeps its place and costs nothing.
    allowed = [text if len(text) <= MAX_TEXT_LENGTH else "" for text in texts]
    parses = parser.parse(allowed, [item.get("country_hint") for item in items], fields)
    answered = []
    for text, item, parsed in zip(texts, items, parses, strict=True):
        answer = _parse_answer(parsed) if parsed.text else _failed_parse(text)
        if item.get("normalize"):
            _add_normal_forms(answer, parsed)
        answered.append((parsed, answer))
    return answered


def _add_normal_forms(answer: ParseAnswer, parsed: "Parse") -> None:
    # Imported late: its tables would slow every start.
    from service.normalize import normalized

    answer.update(cast(ParseAnswer, normalized(parsed.spans, parsed.country_code)))


def _text_error(text: str) -> ItemError:
    if not text:
        return {"type": "empty_text", "detail": "The text is empty."}
    detail = f"The text is too long: it has {len(text)} characters, and may have {MAX_TEXT_LENGTH}."
    return {"type": "text_too_long", "detail": detail}


def _failed_parse(text: str) -> ParseAnswer:
    return {
        "text": text,
        "components": {},
        "full_street": None,
        "spans": [],
        "country_code": None,
        "confidence": 0.0,
        "error": _text_error(text),
    }


def _parse_answer(parsed: "Parse") -> ParseAnswer:
    components: dict[str, str] = {}
    spans: list[TaggedSpan] = []
    street = None
    for tag, text, start, end, confidence in parsed.parts:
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
