"""Whatever is wrong with a request, the answer has the dialect's own shape."""

from urllib.parse import urlencode
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

MESSAGE_OF = {
    "pelias": lambda response: response.json()["features"] == [] and response.json()["geocoding"]["errors"][0],
    "nominatim": lambda response: response.json()["error"]["message"],
    "photon": lambda response: response.json()["message"],
    "addok": lambda response: response.json()["description"],
    "libpostal": lambda response: response.headers["content-type"].startswith("text/plain") and response.text,
}
SEARCHES = (
    "pelias/v1/search?text=",
    "nominatim/search?q=",
    "photon/api?q=",
    "addok/search?q=",
    "libpostal/parse?address=",
)
_RECTANGLE = " ".join(f"boundary.rect.{side}" for side in ("min_lat", "min_lon", "max_lat", "max_lon"))
_PELIAS = f"size lang layers sources boundary.country boundary.circle.radius {_RECTANGLE}"
_NOMINATIM = "format addressdetails accept-language layer extratags polygon_kml polygon_geojson json_callback"
# A good request, and the parameters that may be added to it or replace its own.
PARAMETERS = {
    "pelias/v1/search?text=Paris": f"text focus.point.lat focus.point.lon boundary.circle.lat {_PELIAS}",
    "pelias/v1/search/structured?locality=Paris": "venue address borough locality county region postalcode country",
    "pelias/v1/autocomplete?text=Par": f"text {_PELIAS}",
    "pelias/v1/reverse?point.lat=89.9&point.lon=180": f"point.lat point.lon {_PELIAS}",
    "pelias/v1/place?ids=a:b:c": "ids lang",
    "nominatim/search?q=Paris": f"q limit viewbox bounded countrycodes featureType exclude_place_ids {_NOMINATIM}",
    "nominatim/search?city=Paris": "amenity street city county state country postalcode format",
    "nominatim/reverse?lat=44&lon=-72": f"lat lon zoom {_NOMINATIM}",
    "photon/api?q=Paris": "q limit lang lat lon bbox countrycode layer",
    "photon/structured?city=Paris": "housenumber street district city county state postcode countrycode",
    "photon/reverse?lat=44&lon=-72": "lat lon radius limit layer",
    "addok/search?q=Paris": "q limit autocomplete lat lon type postcode",
    "addok/reverse?lat=44&lon=-72": "lat lon limit type postcode",
    "libpostal/parse?address=Paris": "address format",
    "libpostal/expand?address=Paris": "address",
}
_AWKWARD = "0 1 -1 90 -180 1e999 nan 1e-320 0,0,0,0 9,9,-9,-9 -999,-99,999,99 , fr NULL xml geojson country"
VALUES = st.text(max_size=12) | st.sampled_from([*_AWKWARD.split(), f"geonames:postalcode:{'9' * 20}", "9" * 5000])


def message(response, path):
    if response.headers["content-type"].startswith("text/xml"):
        return fromstring(response.content).findtext("message")
    return MESSAGE_OF[path.partition("/")[0]](response)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("pelias/v1/search", "text is required"),
        ("pelias/v1/search?text=a&size=1&size=1", "more than once"),
        ("pelias/v1/search?text=a&boundary.gid=whosonfirst:region:1", "boundary.gid is not supported"),
        ("pelias/v1/search?text=a&categories=food", "categories is not supported"),
        ("pelias/v1/search?text=a&layers=venue", "not supported"),
        ("pelias/v1/search?text=a&layers=moon", "'moon'"),
        ("pelias/v1/search?text=a&sources=yellow", "'yellow'"),
        ("pelias/v1/search?text=a&boundary.rect.max_lat=1&boundary.rect.max_lon=1", "all four"),
        ("pelias/v1/search?text=a&boundary.circle.radius=1", "boundary.circle.lat"),
        ("pelias/v1/search/structured?text=a", "At least one"),
        ("pelias/v1/reverse?point.lat=91&point.lon=0", "point.lat must be from -90 to 90"),
        ("pelias/v1/place?ids=101750367", "source:layer:id"),
        ("nominatim/search", "Nothing to search for"),
        ("nominatim/search?q=a&city=b", "not both"),
        ("nominatim/search?q=a&layer=poi", "not supported"),
        ("nominatim/search?q=a&format=html", "'html'"),
        ("nominatim/search?q=a&viewbox=1,2,3", "four numbers"),
        ("nominatim/search?q=a&countrycodes=uk", "'uk'"),
        ("nominatim/search?q=a&json_callback=alert(1)//", "json_callback"),
        ("nominatim/reverse?lat=1", "lon"),
        ("photon/api?q=a&colour=red", "'colour'"),
        ("photon/api?q=a&osm_tag=!highway", "osm_tag is not supported"),
        ("photon/api?q=a&layer=locality", "not supported"),
        ("photon/api?q=a&lat=1", "lon"),
        ("photon/reverse?lat=1&lon=1&radius=5001", "radius"),
        ("addok/search?q=a&citycode=44132", "citycode is not supported"),
        ("addok/search?q=a&limit=101", "1 to 100"),
        ("addok/reverse?lat=1&lon=1&type=castle", "housenumber"),
        ("libpostal/parse?address=+", "address is required"),
        *((f"{search}K%F6ln", "UTF-8") for search in SEARCHES),
    ],
)
def test_a_bad_parameter_is_a_400_that_names_the_cause(client, path, cause):
    response = client.get(f"/{path}")
    assert response.status_code == 400 and cause in message(response, path)


@pytest.mark.parametrize("search", SEARCHES[1:])
def test_an_over_long_text_is_refused(client, search):
    response = client.get(f"/{search}{'a' * 1001}")
    assert response.status_code == (413 if "addok" in search else 400) and "too long" in message(response, search)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_wrong_path_or_method(client, search):
    path = search.partition("?")[0]
    missing, posted = client.get(f"/{path}/more"), client.post(f"/{path}")
    assert missing.status_code == 404 and path in message(missing, path)
    assert (posted.status_code, posted.headers["allow"]) == (405, "GET, HEAD") and message(posted, path)


@settings(max_examples=250)
@given(data=st.data())
def test_any_values_get_an_answer_or_a_refusal(client, data):
    good = data.draw(st.sampled_from(list(PARAMETERS)))
    changed = data.draw(st.dictionaries(st.sampled_from(PARAMETERS[good].split()), VALUES, min_size=1, max_size=3))
    path, _, query = good.partition("?")
    response = client.get(f"/{path}?{urlencode(dict(pair.split('=') for pair in query.split('&')) | changed)}")
    assert response.status_code == 200 or (response.status_code in (400, 413) and message(response, path))
