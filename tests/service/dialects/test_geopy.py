"""geopy's own clients, changed only in their domain."""

import pytest
from geopy import exc
from geopy.distance import distance
from geopy.geocoders import BANFrance, Nominatim, Pelias, Photon

PREFIXES = {Pelias: "pelias", Nominatim: "nominatim", Photon: "photon", BANFrance: "addok"}
LYON = 45.7485, 4.8467
PARIS_TEXAS = 33.6609, -95.5555
TEXAS_BOX = [(26, -106), (36, -93)]


@pytest.fixture
def connect(server):
    def geocoder(kind, **options):
        domain = f"127.0.0.1:{server.port}/{PREFIXES[kind]}"
        return kind(domain=domain, scheme="http", timeout=60, proxies={}, **options)

    return geocoder


def is_near(location, point):
    return distance(location.point, point).km < 10


@pytest.mark.parametrize("kind", PREFIXES)
def test_geocodes(connect, kind):
    location = connect(kind).geocode("20 rue Garibaldi, Lyon")
    assert is_near(location, LYON) and "Lyon" in location.address


@pytest.mark.parametrize("kind", PREFIXES)
def test_reverse_geocodes(connect, kind):
    location = connect(kind).reverse((44.2701, -72.5954))
    assert is_near(location, (44.26, -72.58)) and "Montpelier" in location.address


@pytest.mark.parametrize("kind", PREFIXES)
def test_reports_no_match(connect, kind):
    assert connect(kind).geocode("qzxwv kjhgf") is None
    assert connect(kind).reverse((-40, -130)) is None


@pytest.mark.parametrize("kind", PREFIXES)
def test_the_only_result_is_the_first_of_many(connect, kind):
    several = connect(kind).geocode("Springfield", exactly_one=False)
    assert len(several) > 1 and connect(kind).geocode("Springfield").point == several[0].point


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Pelias, {"boundary_rect": TEXAS_BOX}),
        (Pelias, {"countries": ["USA", "MX"]}),
        (Nominatim, {"viewbox": TEXAS_BOX, "bounded": True}),
        (Nominatim, {"country_codes": ["us"], "featuretype": "city", "extratags": True, "geometry": "wkt"}),
        (Photon, {"bbox": TEXAS_BOX}),
        (Photon, {"location_bias": PARIS_TEXAS}),
    ],
)
def test_options_choose_the_other_paris(connect, kind, options):
    assert is_near(connect(kind).geocode("Paris", **options), PARIS_TEXAS)


@pytest.mark.parametrize("kind", [Pelias, Nominatim, Photon])
def test_names_come_in_the_language_asked_for(connect, kind):
    assert connect(kind).geocode("Germany", language="de").address.startswith("Deutschland")


def test_a_structured_country_is_never_a_state(connect):
    assert connect(Nominatim).geocode({"city": "London", "country": "CA"}).address.endswith("Ontario, Canada")


def test_a_key_for_another_server_does_no_harm(connect):
    assert is_near(connect(Pelias, api_key="undefined").geocode("Lyon"), LYON)


@pytest.mark.parametrize(
    ("kind", "text", "options"),
    [
        (Pelias, "Lyon", {"countries": ["Gaul"]}),
        (Nominatim, "Lyon", {"featuretype": "castle"}),
        (Photon, "Lyon", {"osm_tag": "tourism:museum"}),
        (BANFrance, "Lyon " * 50, {}),
    ],
)
def test_a_refusal_is_a_query_error(connect, kind, text, options):
    with pytest.raises(exc.GeocoderQueryError):
        connect(kind).geocode(text, **options)
