import pytest

from service.errors import InvalidRequest

MONTPELIER, BARRE = {"lat": 44.26, "lon": -72.57}, {"lat": 44.19, "lon": -72.5}


@pytest.mark.parametrize(
    ("typed", "focus", "label"),
    [
        ("Portl", {}, "Portland, Oregon"),
        ("Portl", {"lat": 43.6, "lon": -70.3}, "Portland, Maine"),
        ("portland, ma", {}, "Portland, Maine"),
        ("St Lou", {}, "St. Louis, Missouri"),
        ("Montp", MONTPELIER, "Montpelier, Vermont"),
        ("Quillb", MONTPELIER, "Quillby, Vermont"),
        ("0560", MONTPELIER, "0560"),
        ("sw1a 2aa", {}, "SW1A 2AA"),
        ("75001 Par", {}, "75001, Paris"),
        ("10 Downing Street, Lond", {}, "London, England"),
        ("12 Ma", MONTPELIER, "12 MAIN ST, Montpelier"),
        ("12 Ma", BARRE, "12 MAIN ST, Barre"),
        ("12 Main Str", MONTPELIER, "12 MAIN ST, Montpelier"),
        ("12 Main St, Montp", {}, "12 MAIN ST, Montpelier"),
        ("15 Ma", MONTPELIER, "15 MAIN ST, Montpelier"),
        ("7 South E", MONTPELIER, "7 S ELM ST"),
        ("7 St P", MONTPELIER, "7 ST PAUL ST"),
        ("7 Fif", MONTPELIER, "7 5TH AVE"),
        ("10 rue de Rivoli, 750", {}, "10 Rue de Rivoli"),
        ("7 Fifth", MONTPELIER, "7 5TH AVE"),
        ("Quarry R", BARRE, "QUARRY RD, Barre"),
        ("10 rue de riv", {}, "10 Rue de Rivoli"),
        ("10 rivo", {"lat": 48.86, "lon": 2.35}, "10 Rue de Rivoli"),
        ("20 bis rue de ri", {"lat": 48.86, "lon": 2.35}, "20 b Rue de Rivoli"),
        ("Müllerst", {"lat": 52.5, "lon": 13.4}, "Müllerstraße, Berlin"),
        ("Müllerstr. 5", {"lat": 52.5, "lon": 13.4}, "Müllerstraße 5, Berlin"),
    ],
)
def test_the_first_suggestion(suggest, typed, focus, label):
    assert suggest(typed, **focus)[0]["label"].startswith(label)


def test_filters_and_the_limit_hold(suggest):
    assert [place["country_code"] for place in suggest("Par", country="US", limit=3)] == ["US"] * 3
    assert {place["layer"] for place in suggest("Ma", layers="street", **MONTPELIER)} == {"street"}
    assert suggest("Springf", bbox="-72.6,43.2,-72.4,43.4")[0]["region"] == "Vermont"


def test_a_direction_never_joins_the_number(suggest):
    assert {place["house_number"] for place in suggest("10 W Main", **MONTPELIER)} - {None} == {"10"}


def test_two_houses_of_one_name_are_both_offered(suggest):
    assert {place["postcode"] for place in suggest("Hauptstraße 5", lat=52.5, lon=13.4)} == {"10827", "13055"}


def test_marks_alone_suggest_nothing_and_an_empty_text_is_refused(suggest):
    assert suggest("?!") == []
    with pytest.raises(InvalidRequest, match="must have 1 to 1000"):
        suggest("")


def test_it_answers_over_http(street_server):
    answer = street_server.client.get("/autocomplete", params={"q": "12 Ma", **MONTPELIER}).json()
    assert (answer["parse"], answer["features"][0]["properties"]["house_number"]) == (None, "12")
