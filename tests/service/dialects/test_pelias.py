import pytest


@pytest.fixture
def ask(client):
    def answer(path):
        response = client.get(f"/pelias/v1/{path}")
        assert response.status_code == 200, response.text
        return response.json()

    return answer


def places(answer):
    return [feature["properties"] for feature in answer["features"]]


def test_a_search_has_the_envelope_and_flat_properties(ask):
    answer = ask("search?text=6220 SE Salmon St Apt 4B, Portland OR 97215")
    geocoding, [feature] = answer["geocoding"], answer["features"]
    assert geocoding.keys() == {"version", "attribution", "query", "engine", "timestamp"}
    assert geocoding["query"]["size"] == 10
    assert geocoding["query"]["parsed_text"] == {
        "housenumber": "6220",
        "street": "SE Salmon St",
        "unit": "Apt 4B",
        "city": "Portland",
        "state": "OR",
        "postalcode": "97215",
    }
    place = feature["properties"]
    assert place["gid"] == f"{place['source']}:{place['layer']}:{place['id']}"
    assert (place["country_code"], place["country_a"], place["postalcode"]) == ("US", "USA", "97215")
    assert (place["region_a"], place["region_gid"].split(":")[1]) == ("OR", "region") and place["locality_gid"]
    assert None not in place.values() and "housenumber" not in place
    (lon, lat), (west, south, east, north) = feature["geometry"]["coordinates"], answer["bbox"]
    assert west < lon < east < 0 < south < lat < north


@pytest.mark.parametrize(
    ("text", "match_type", "confidence"),
    [
        ("Dresden", "exact", 1),
        ("Prager Straße 8, 01069 Dresden", "fallback", 0.8),
        ("Ring 8, Dresden", "fallback", 0.6),
    ],
)
def test_confidence_follows_pelias_scale(ask, text, match_type, confidence):
    place = places(ask(f"search?text={text}"))[0]
    assert (place["match_type"], place["confidence"], place["accuracy"]) == (match_type, confidence, "centroid")


@pytest.mark.parametrize("endpoint", ["search", "autocomplete"])
@pytest.mark.parametrize(
    "bounds",
    [
        "boundary.country=can",
        "boundary.circle.lat=43.1&boundary.circle.lon=-80.3",
        "boundary.rect.min_lat=42&boundary.rect.max_lat=44&boundary.rect.min_lon=-82&boundary.rect.max_lon=-79",
    ],
)
def test_boundaries_filter(ask, endpoint, bounds):
    assert {place["country_a"] for place in places(ask(f"{endpoint}?text=Paris&{bounds}"))} == {"CAN"}


def test_a_focus_prefers_without_filtering_and_adds_distances(ask):
    first, *others = places(ask("search?text=Paris&focus.point.lat=33.6&focus.point.lon=-95.5"))
    assert first["region"] == "Texas" and 5 < first["distance"] < 12
    assert "FRA" in {place["country_a"] for place in others}


def test_layers_and_sources_filter(ask):
    assert {place["layer"] for place in places(ask("search?text=New York&layers=region,venue"))} == {"region"}
    assert places(ask("search?text=Lyon&sources=gn,osm"))
    ruled_out = ask("search?text=Lyon&sources=osm")
    assert not ruled_out["features"] and "geonames" in ruled_out["geocoding"]["warnings"][0]


@pytest.mark.parametrize(
    ("query", "word", "cleaned"),
    [
        ("text=Lyon&size=99", "size", {"size": 40}),
        ("text=Lyon&size=0", "size", {"size": 1}),
        ("text=Lyon&colour=red", "colour", {"text": "Lyon"}),
        ("text=Lyon&lang=???", "lang", {"lang": "en"}),
        ("text=" + "a" * 2000, "140", {"text": "a" * 140}),
    ],
    ids=["large", "small", "unknown", "language", "long"],
)
def test_what_is_mended_gets_a_warning(ask, query, word, cleaned):
    geocoding = ask(f"search?{query}")["geocoding"]
    [warning] = geocoding["warnings"]
    assert word in warning and cleaned.items() <= geocoding["query"].items()


def test_the_language_comes_from_the_header_unless_given(client):
    def name(query):
        answer = client.get(f"/pelias/v1/search?text=Germany{query}", headers={"Accept-Language": "fr;q=0.5, de-CH"})
        return places(answer.json())[0]["name"]

    assert (name(""), name("&lang=en")) == ("Deutschland", "Germany")


@pytest.mark.parametrize(
    ("query", "layer", "region"),
    [
        ("address=1 Main St&locality=London&country=CA", "locality", "Ontario"),
        ("county=Orange County&region=Florida", "county", "Florida"),
        ("borough=Brooklyn&region=NY", "locality", "New York"),
    ],
)
def test_structured_search(ask, query, layer, region):
    place = places(ask(f"search/structured?{query}"))[0]
    assert (place["layer"], place["region"]) == (layer, region)


def test_autocomplete_completes(ask):
    place = places(ask("autocomplete?text=Dresd"))[0]
    assert place["name"] == "Dresden" and "match_type" not in place


def test_reverse_keeps_to_a_radius_that_is_given(ask):
    point = "reverse?point.lat=44.28&point.lon=-72.5754"
    [place] = places(ask(point))
    assert (place["name"], place["confidence"], round(place["distance"], 1)) == ("Montpelier", 0.5, 2.2)
    assert not places(ask(f"{point}&boundary.circle.radius=2"))
    clamped = ask(f"{point}&boundary.circle.radius=500")
    assert max(place["distance"] for place in places(clamped)) <= 5 and clamped["geocoding"]["warnings"]
    assert [place["name"] for place in places(ask(f"{point}&layers=region"))] == ["Vermont"]


def test_place_keeps_the_order_and_leaves_out_unknown_ids(ask):
    texts = "Lyon", "97215", "Bavaria", "Adamant, VT"
    gids = [places(ask(f"search?text={text}"))[0]["gid"] for text in texts]
    assert "," in gids[-1]
    found = places(ask(f"place?ids={','.join([*gids[::-1], 'whosonfirst:locality:1'])}"))
    assert [place["gid"] for place in found] == gids[::-1]


def test_status(client):
    assert client.get("/pelias/status").text == "status: ok"
