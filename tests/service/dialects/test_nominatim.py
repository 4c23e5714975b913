import json
from xml.etree.ElementTree import fromstring

import pytest

MONTPELIER = "lat=44.26&lon=-72.58"
MARKUP = '</x>"<script>alert(1)</script>&\x01 Lyon'


@pytest.fixture
def ask(client):
    return lambda path: client.get(f"/nominatim/{path}").raise_for_status().json()


def test_json_has_strings_for_degrees_and_its_own_box_order(ask):
    [place] = ask("search?q=Prager Straße 8, 01069 Dresden&format=json&addressdetails=1")
    south, north, west, east = map(float, place["boundingbox"])
    assert west < float(place["lon"]) < east < south < float(place["lat"]) < north
    assert all(len(degrees.partition(".")[2]) == 7 for degrees in (place["lat"], *place["boundingbox"]))
    assert isinstance(place["place_id"], int) and place["place_id"] < 2**53 and "osm_id" not in place
    assert (place["class"], place["type"]) == ("place", "postcode") and place["licence"]
    assert {"city": "Dresden", "postcode": "01069", "country_code": "de"}.items() <= place["address"].items()
    assert place["address"]["ISO3166-2-lvl4"] == "DE-SN"


def test_a_search_is_jsonv2_without_an_address_by_default(ask):
    place = ask("search.php?q=Lyon&unheard_of=1")[0]
    assert (place["category"], place["place_rank"], place["name"]) == ("place", 16, "Lyon")
    assert place.keys().isdisjoint({"class", "address", "extratags"})


def test_a_country_code_beside_a_county_and_a_state_is_no_region(ask):
    found = ask("search?county=Kent&state=Ontario&country=CA&addressdetails=1")
    assert found[0]["address"]["country_code"] == "ca"


def test_geojson(ask):
    answer = ask("search?q=Lyon&format=geojson&limit=1")
    [feature] = answer["features"]
    (lon, lat), (west, south, east, north) = feature["geometry"]["coordinates"], feature["bbox"]
    assert west < lon < east < south < lat < north and answer["licence"]
    assert feature["properties"].keys() == ask("search?q=Lyon")[0].keys() - {"licence", "lat", "lon", "boundingbox"}


def test_geocodejson_nests_its_fields(ask):
    answer = ask("search?q=Montpelier, VT&format=geocodejson&addressdetails=1")
    assert (answer["geocoding"]["version"], answer["geocoding"]["query"]) == ("0.1.0", "Montpelier, VT")
    place = answer["features"][0]["properties"]["geocoding"]
    assert (place["type"], place["city"], place["admin"]["level4"]) == ("city", "Montpelier", "Vermont")


def test_a_reverse_search_is_xml_with_an_address_by_default(client):
    response = client.get(f"/nominatim/reverse?{MONTPELIER}&namedetails=1&extratags=1&polygon_kml=1")
    root = fromstring(response.content)
    assert response.headers["content-type"].startswith("text/xml") and root.tag == "reversegeocode"
    assert root.findtext("addressparts/city") == root.findtext("namedetails/name") == "Montpelier"
    assert root.findtext("geokml/Point/coordinates").startswith("-72.5")
    assert fromstring(client.get("/nominatim/reverse?lat=-40&lon=-130").content)[0].text == "Unable to geocode"


def test_text_in_xml_stays_text(client):
    root = fromstring(client.get("/nominatim/search", params={"q": MARKUP, "format": "xml"}).content)
    assert root.get("querystring") == MARKUP.replace("\x01", "\ufffd") and root.find(".//script") is None


def test_text_in_jsonp_stays_text(client):
    query = {"q": MARKUP, "format": "geocodejson", "json_callback": "app.done_1"}
    response = client.get("/nominatim/search", params=query)
    callback, _, argument = response.text.removesuffix(")").partition("(")
    assert callback == "app.done_1" and "<" not in argument and "javascript" in response.headers["content-type"]
    assert json.loads(argument)["geocoding"]["query"] == MARKUP


@pytest.mark.parametrize("format_", ["json", "jsonv2", "geojson", "geocodejson"])
def test_no_match(ask, format_):
    assert ask(f"reverse?lat=-40&lon=-130&format={format_}") == {"error": "Unable to geocode"}
    for text in "", "qzxwv kjhgf":
        answer = ask(f"search?q={text}&format={format_}")
        assert (answer["features"] if format_.startswith("geo") else answer) == []


@pytest.mark.parametrize(
    ("zoom", "kind"), [(-1, "country"), (3, "country"), (5, "state"), (8, "county"), (10, "city"), (99, "city")]
)
def test_zoom_chooses_the_layer(ask, zoom, kind):
    assert ask(f"reverse?{MONTPELIER}&format=json&zoom={zoom}")["addresstype"] == kind


@pytest.mark.parametrize(("value", "is_on"), [("0", False), ("1", True), ("True", True), ("false", True)])
def test_a_flag_is_false_only_when_it_is_0(ask, value, is_on):
    assert ("address" in ask(f"search?q=Lyon&addressdetails={value}")[0]) is is_on


def test_a_viewbox_filters_only_when_bounded_and_takes_any_two_corners(ask):
    def names(more):
        return [place["display_name"] for place in ask(f"search?q=Paris&viewbox=-95,33,-96,34{more}")]

    assert "Texas" in names("")[0] and any("France" in name for name in names(""))
    assert all("Texas" in name for name in names("&bounded=1")) and names("&bounded=1")


def test_feature_type_and_country_filter(ask):
    assert [place["addresstype"] for place in ask("search?q=Georgia&featureType=state&layer=address,poi")] == ["state"]
    assert all(place["display_name"].endswith("Canada") for place in ask("search?q=London&countrycodes=ca"))


def test_excluded_ids_give_the_next_page(ask):
    ids = [place["place_id"] for place in ask("search?q=Springfield&limit=4")]
    following = ask(f"search?q=Springfield&limit=2&exclude_place_ids={ids[0]},{ids[1]}")
    assert [place["place_id"] for place in following] == ids[2:]


def test_the_limit_is_clamped(ask):
    assert len(ask("search?q=Springfield&limit=0")) == 1 < len(ask("search?q=Springfield&limit=999")) <= 50


def test_a_pair_of_coordinates_is_geocoded_in_reverse(ask):
    assert [place["name"] for place in ask("search?q=44.26, -72.58")] == ["Montpelier"]


def test_an_error_is_xml_when_that_is_asked_for(client):
    response = client.get("/nominatim/reverse?lat=95&lon=0&format=xml")
    assert response.status_code == 400 and "lat" in fromstring(response.content).findtext("message")


def test_status(client, ask):
    assert client.get("/nominatim/status").text == "OK"
    assert ask("status?format=json")["status"] == 0
