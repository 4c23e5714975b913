import pytest

from service.inputs import COUNTRY_CODES

LONDON = "10 Downing Street, London SW1A 2AA"


def geocode(client, text, **options):
    return client.get("/geocode", params={"q": text, **options}).raise_for_status().json()


def geocode_batch(client, items, **options):
    return client.post("/geocode/batch", json={"texts": items, **options}).raise_for_status().json()["results"]


def places(answer, name):
    return [feature["properties"][name] for feature in answer["features"]]


def test_an_address_becomes_a_geojson_point_with_its_parse(client):
    answer = geocode(client, LONDON)
    best = answer["features"][0]
    assert (answer["type"], best["type"], best["geometry"]["type"]) == ("FeatureCollection", "Feature", "Point")
    assert best["geometry"]["coordinates"] == pytest.approx([-0.13, 51.50], abs=0.1)
    assert (best["properties"]["country_code"], best["properties"]["match"]) == ("GB", "fallback")
    assert answer["parse"] == client.post("/parse", json={"text": LONDON}).json()


def test_no_match_is_an_empty_collection(client):
    assert geocode(client, "qzxqzxqzx")["features"] == []


def test_the_limit_is_five_alone_and_one_in_a_batch(client):
    assert len(geocode(client, "Springfield")["features"]) == 5
    assert len(geocode(client, "Springfield", limit=2)["features"]) == 2
    assert len(geocode_batch(client, ["Springfield"])[0]["features"]) == 1


def test_country_filters_in_any_letter_case(client):
    assert set(places(geocode(client, "Paris", country="us, Ca", limit=20), "country_code")) == {"US", "CA"}


def test_a_hint_prefers_its_country_and_keeps_the_others(client):
    for hint, other in (("fr", "US"), ("us", "FR")):
        best, *rest = places(geocode(client, "75001", country_hint=hint), "country_code")
        assert best == hint.upper()
        assert other in rest


def test_a_point_prefers_the_nearer_namesake(client):
    assert places(geocode(client, "Portland", lat=43.7, lon=-70.3), "region")[0] == "Maine"
    assert places(geocode(client, "Portland", lat=45.5, lon=-122.7), "region")[0] == "Oregon"


def test_lang_picks_the_names(client):
    assert places(geocode(client, "Berlin, Germany", lang="fr"), "country")[0] == "Allemagne"


def test_an_item_takes_the_batchs_options_unless_it_has_its_own(client):
    results = geocode_batch(client, ["Paris", {"text": "Paris", "country": "FR", "limit": 1}], country="US", limit=2)
    assert [places(result, "country_code") for result in results] == [["US", "US"], ["FR"]]


def test_a_bad_item_keeps_its_place_and_spoils_no_other(client):
    empty, long, good = geocode_batch(client, ["", {"text": "Paris " * 200}, LONDON])
    assert good == geocode(client, LONDON, limit=1)
    assert [bad["error"]["type"] for bad in (empty, long)] == ["empty_text", "text_too_long"]
    assert empty["features"] == long["features"] == long["parse"]["spans"] == []


def test_debug_shows_the_terms_that_add_up_to_each_score(client):
    answer = geocode(client, "Addison TX 75001", debug="true")
    first = answer["debug"]["candidates"][0]
    assert first["id"] == places(answer, "id")[0]
    assert {"name", "in_region", "anchor", "country_posterior"} <= set(first["terms"])
    for candidate in answer["debug"]["candidates"]:
        total = sum(term["value"] * term["weight"] for term in candidate["terms"].values())
        assert total == pytest.approx(candidate["score"], abs=0.01)
    assert "debug" not in geocode(client, "Addison TX 75001")


def test_every_country_code_in_an_answer_can_be_sent_back(parser, resolver):
    assert resolver.country_codes.union(parser.countries) - COUNTRY_CODES == set()
