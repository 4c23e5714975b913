"""Houses and streets in each dialect."""

import pytest

from tests.streets import point

HOUSE = "12 Main St, Montpelier VT"
LAT, LON = point("main", 12)


@pytest.fixture
def ask(street_server):
    return lambda path, **query: street_server.client.get(path, params=query).raise_for_status().json()


def first(answer):
    return answer["features"][0]["properties"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HOUSE, ("address", "exact", "point", 1)),
        ("15 Main St, Montpelier VT", ("address", "interpolated", "point", 0.8)),
        ("Main St & School St, Montpelier VT", ("street", "exact", "centroid", 1)),
        ("9000 Main St, Montpelier VT", ("street", "fallback", "centroid", 0.8)),
    ],
)
def test_pelias_says_how_a_place_matches_and_finds_it_again(ask, text, expected):
    place = first(ask("/pelias/v1/search", text=text))
    assert (place["layer"], place["match_type"], place["accuracy"], place["confidence"]) == expected
    again = ask("/pelias/v1/place", ids=f"{place['gid']},{place['region_gid']}")["features"]
    assert [feature["properties"]["name"] for feature in again] == [place["name"], "Vermont"]


def test_pelias_reverse_is_sure_at_the_door(ask):
    place = first(ask("/pelias/v1/reverse", **{"point.lat": LAT, "point.lon": LON}))
    assert (place["housenumber"], place["confidence"], place["distance"]) == ("12", 1, 0)


def test_nominatim(ask):
    [house] = ask("/nominatim/search", street="12 Main St", city="Montpelier", state="VT", addressdetails=1, limit=1)
    assert (house["type"], house["place_rank"], house["address"]["house_number"]) == ("house", 30, "12")
    assert house["display_name"].upper().startswith("12, MAIN ST, MONTPELIER")
    kinds = [ask("/nominatim/reverse", lat=LAT, lon=LON, format="json", zoom=zoom)["type"] for zoom in (18, 16, 10)]
    assert kinds == ["house", "road", "city"]


def test_a_photon_house_has_strings_and_no_name(ask):
    house = first(ask("/photon/api", q=HOUSE))
    assert (house["type"], house["housenumber"], house["postcode"]) == ("house", "12", "05602")
    assert house.keys().isdisjoint({"name", "extent"})
    assert first(ask("/photon/api", q="12 Mai", lat=LAT, lon=LON)) == house
    assert first(ask("/photon/reverse", lat=LAT, lon=LON, layer="street"))["name"] == house["street"]


def test_addok(ask):
    house = first(ask("/addok/search", q="12 rue de Rivoli", postcode="75004"))
    assert (house["type"], house["label"]) == ("housenumber", "12 Rue de Rivoli 75004 Paris") and house["score"] > 0.9
    assert first(ask("/addok/search", q="rue de Rivoli, Paris", type="street"))["name"] == "Rue de Rivoli"
