import json
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.addresses import varied_addresses

REPORTS = [json.loads(line) for line in (Path(__file__).parent / "reports.jsonl").read_text("utf-8").splitlines()]
# The reports are labelled with general tags only.
GENERAL_TAGS = {
    "street_prefix": "street",
    "street_suffix": "street",
    "prefecture": "region",
    "municipality": "locality",
    "district": "dependent_locality",
}


def parts(parser, text, hint=None):
    return {span.tag: span.text for span in parser.parse([text], [hint])[0].spans}


def letters(pairs):
    found = {}
    for tag, text in pairs:
        tag = GENERAL_TAGS.get(tag, tag)
        found[tag] = found.get(tag, "") + "".join(filter(str.isalnum, text))
    return found


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Prager Straße 8, 01069 Dresden", "street=Prager Straße|house_number=8|postcode=01069|locality=Dresden"),
        ("Bautzner Straße 101", "street=Bautzner Straße|house_number=101"),
        (
            "123 Main St Apt 456 Oakland CA",
            "house_number=123|street=Main|street_suffix=St|unit=Apt 456|locality=Oakland|region=CA",
        ),
        ("PO Box 123, Burlington, VT 05401", "po_box=PO Box 123|locality=Burlington|region=VT|postcode=05401"),
        ("Atlanta, Georgia", "locality=Atlanta|region=Georgia"),
        ("Tbilisi, Georgia", "locality=Tbilisi|country=Georgia"),
        ("6220 SE Salmon St", "house_number=6220|street_prefix=SE|street=Salmon|street_suffix=St"),
        (
            "12 rue de Rivoli 75004 Paris",
            "house_number=12|street_prefix=rue|street=de Rivoli|postcode=75004|locality=Paris",
        ),
        (
            "東京都新宿区西新宿2丁目8番1号",
            "prefecture=東京都|municipality=新宿区|district=西新宿|block=2丁目|sub_block=8番|building_number=1号",
        ),
    ],
)
def test_known_addresses(parser, text, wanted):
    assert parts(parser, text) == dict(part.split("=") for part in wanted.split("|"))


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: ascii(report["text"]))
def test_failures_that_users_of_other_parsers_report(parser, report):
    spans = parser.parse([report["text"]])[0].spans
    assert letters(span[:2] for span in spans) == letters(report["components"].items())


def test_a_hint_is_soft(parser):
    text = "Prager Straße 8, 01069 Dresden"
    assert parts(parser, text, "US") == parts(parser, text)
    assert parser.parse([text], ["US"])[0].country_code == "DE"


def test_a_hint_settles_what_the_text_leaves_open(parser):
    texts, hints = ["Hauptstrasse 5", "12 Main Street", "12 Main Street", "Calle 5 12"], ["CH", "NZ", "IE", "PE"]
    assert [parse.country_code for parse in parser.parse(texts, hints)] == hints


def test_an_address_gets_the_same_answer_alone_and_in_any_batch(parser):
    texts = varied_addresses(600)
    alone = {text: parser.parse([text])[0][:4] for text in texts}
    for size in (2, 37, 600):
        batch = Random(size).sample(texts, size)
        assert [parse[:4] for parse in parser.parse(batch)] == [alone[text] for text in batch]


@given(st.lists(st.text(max_size=60), max_size=4))
def test_spans_slice_the_text_and_never_overlap(parser, texts):
    for text, parse in zip(texts, parser.parse(texts), strict=True):
        assert all(text[span.start : span.end] == span.text != "" for span in parse.spans)
        assert all(first.end <= second.start for first, second in pairwise(parse.spans))
        assert all(0 <= parse.confidence <= span.confidence + 1e-4 <= 1.001 for span in parse.spans)


def test_other_readings_and_countries_are_the_same_alone_and_in_a_batch(parser):
    def doubts(parse):
        return parser.other_readings(parse), parser.likely_countries(parse)

    texts = ["", *varied_addresses(100)]
    together = list(map(doubts, parser.parse(texts)))
    assert together == [doubts(parser.parse([text])[0]) for text in texts]
    assert any(readings for readings, _ in together)


def test_confidences_have_four_decimals(parser):
    parses = parser.parse(varied_addresses(100))
    confidences = [part.confidence for parse in parses for part in (parse, *parse.spans)]
    assert confidences == [round(confidence, 4) for confidence in confidences]
