from datetime import datetime

import pytest


@pytest.fixture
def ask(client):
    def places(path):
        return [found["properties"] for found in client.get(f"/photon/{path}").raise_for_status().json()["features"]]

    return places


def test_properties_are_flat_with_their_own_box_order(ask):
    [place] = ask("api/?q=Dresden&limit=1&lat=50&lon=10&zoom=4")
    west, north, east, south = place.pop("extent")
    assert west < 13.74 < east and south < 51.05 < north
    assert place.keys() - {"county"} == {"osm_key", "osm_value", "type", "name", "state", "country", "countrycode"}
    assert (place["osm_key"], place["type"], place["name"], place["countrycode"]) == ("place", "city", "Dresden", "DE")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Berl", "Berlin"), ("Montpel", "Montpellier"), ("München", "Munich"), ("Dresdn", "Dresden"), ("Bath", "Bath")],
)
def test_whole_and_half_typed_names_come_first_at_any_limit(ask, typed, name):
    assert ask(f"api?q={typed}&limit=1")[0]["name"] == ask(f"api?q={typed}")[0]["name"] == name


def test_filters_may_repeat(ask):
    assert {place["countrycode"] for place in ask("api?q=London&countrycode=CA&countrycode=us")} == {"CA", "US"}
    assert {place["type"] for place in ask("api?q=Georgia&layer=state&layer=country")} == {"state", "country"}


def test_the_default_language_overrides_the_header(client):
    def name(query):
        answer = client.get(f"/photon/api?q=Germany{query}", headers={"Accept-Language": "de"}).json()
        return answer["features"][0]["properties"]["name"]

    assert (name(""), name("&lang=default")) == ("Deutschland", "Germany")


def test_structured_search(ask):
    assert ask("structured?street=Main St&housenumber=1&city=London&countrycode=CA")[0]["state"] == "Ontario"
    assert ask("structured?countrycode=CA")[0]["name"] == "Canada"


def test_reverse_gives_one_place_within_the_radius(ask):
    point = "reverse/?lat=44.28&lon=-72.5754"
    assert [place["name"] for place in ask(point)] == ["Montpelier"]
    assert ask(f"{point}&radius=2") == []
    assert len(ask(f"{point}&radius=50&limit=3")) == 3


def test_status(client):
    status = client.get("/photon/status").json()
    assert status["status"] == "Ok" and datetime.fromisoformat(status["import_date"]).tzinfo
