from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_store.labels import Reading, Span
from resolver.embedded import embedded_gazetteer
from resolver.query import Query
from resolver.resolve import Resolver
from service import operations


@pytest.mark.parametrize("options", [{"lat": 33.6, "lon": -95.5}, {"country_hint": "US"}])
def test_a_preference_outranks_a_city_that_is_its_own_county(find, options):
    assert find("Paris", **options)[0]["region"] == "Texas"


def test_a_shared_postcode_offers_each_place_and_is_sure_of_none(find):
    places = find("75001")
    assert {"Paris", "Addison"} <= {place["locality"] for place in places}
    assert max(place["confidence"] for place in places) < 0.5


@pytest.mark.parametrize(("text", "town"), [("75001 Paris", "Paris"), ("Addison TX 75001", "Addison")])
def test_a_town_settles_a_shared_postcode(find, text, town):
    best = find(text)[0]
    assert (best["locality"], best["postcode"]) == (town, "75001")
    assert best["confidence"] > 0.9


@pytest.mark.parametrize(
    ("text", "town", "region"),
    [
        ("Addison TX 57001", "Addison", "Texas"),
        ("Amarillo, TX 77002", "Amarillo", "Texas"),
        ("12 Elm St, Springfield, IL 97477", "Springfield", "Illinois"),
        ("Portland, OR 04101", "Portland", "Oregon"),
        ("Dresden, Sachsen 80331", "Dresden", "Saxony"),
        ("1 Main St, Lake Placid, NY 10001", "Lake Placid", "New York"),
    ],
)
def test_a_mistyped_postcode_does_not_move_a_town_named_with_its_region(find, text, town, region):
    best = find(text)[0]
    assert (best["locality"], best["region"], best["postcode"], best["match"]) == (town, region, None, "fallback")


def test_georgia_is_whichever_holds_the_town(find):
    assert [find(text)[0]["country_code"] for text in ("Atlanta, Georgia", "Tbilisi, Georgia")] == ["US", "GE"]


def test_a_house_number_is_no_postcode(find):
    best = find("75001 Main Street, Springfield, MO")[0]
    assert (best["locality"], best["postcode"]) == ("Springfield", None)


def test_the_anchor_finds_a_postcode_that_has_no_span(resolver):
    [[best]] = resolver.resolve([Query("parcel for SW1A 2AA today", [], limit=1)])
    assert best.postcode == "SW1A 2AA"


def test_without_the_anchor_a_lone_postcode_finds_nothing(resolver):
    weights = resolver.weights._replace(terms={**resolver.weights.terms, "anchor": 0})
    with closing(Resolver(embedded_gazetteer(), weights)) as without:
        assert without.resolve([Query("97215", [Span("postcode", "97215", 0, 5)])]) == [[]]


def test_another_reading_is_tried_when_the_best_resolves_badly(resolver):
    text = "12 Elm Dresden"
    slipped = [Span("house_number", "12", 0, 2), Span("street", "Elm Dresden", 3, 14)]
    reread = [slipped[0], Span("street", "Elm", 3, 6), Span("locality", "Dresden", 7, 14)]
    assert resolver.resolve([Query(text, slipped)]) == [[]]
    [matches] = resolver.resolve([Query(text, slipped, other_readings=lambda: [Reading(reread, -0.5)])])
    assert (matches[0].name, matches[0].country_code) == ("Dresden", "DE")


def test_no_other_reading_is_asked_for_when_the_best_resolves_well(resolver):
    query = Query("Dresden", [Span("locality", "Dresden", 0, 7)], other_readings=pytest.fail)
    assert resolver.resolve([query])[0][0].name == "Dresden"


def test_the_parsers_other_readings_differ_and_get_less_likely(parser):
    parse = min(parser.parse(["Victoria Park Lane End", "Mount Hope Grove", "12 7 B"]), key=lambda p: p.confidence)
    readings = parser.other_readings(parse)
    taggings = [[span[:4] for span in spans] for spans in (parse.spans, *(reading.spans for reading in readings))]
    assert len(readings) >= 1
    assert all(taggings.count(tagging) == 1 for tagging in taggings)
    assert [reading.log_odds for reading in readings] == sorted((min(r.log_odds, 0) for r in readings), reverse=True)


WORDS = ["San", "de la", "Paris", "TX", "75001", "SW1A 2AA", "Georgia", "Springfeld", "12", "St", "東京", ",", "-", "#"]


@given(st.lists(st.lists(st.sampled_from(WORDS) | st.text(max_size=6), min_size=1, max_size=8), max_size=3))
def test_any_text_gets_distinct_places_in_order_and_the_same_alone(parser, resolver, texts):
    items = [{"text": " ".join(words)} for words in texts]
    answers = operations.geocode(parser, resolver, items, 5)
    assert answers == [operations.geocode(parser, resolver, [item], 5)[0] for item in items]
    for answer in answers:
        places = [feature["properties"] for feature in answer["features"]]
        confidences = [place["confidence"] for place in places]
        assert len({place["id"] for place in places}) == len(places)
        assert confidences == sorted(confidences, reverse=True)
        assert all(0 <= place["confidence"] <= 1 and place["uncertainty_m"] > 0 for place in places)
