import pytest

from tests.service.api.test_geocode import geocode_batch, places


def ask(client, **fields):
    return client.get("/geocode", params=fields).raise_for_status().json()


def test_the_parts_are_joined_and_keep_their_tags(client):
    answer = ask(client, street="12 Paris Road Apt 4", locality="Springfield", region="IL", postcode="62701")
    assert (places(answer, "locality")[0], places(answer, "region")[0]) == ("Springfield", "Illinois")
    parse = answer["parse"]
    assert parse["text"] == "12 Paris Road Apt 4, Springfield, IL, 62701"
    assert (parse["full_street"], parse["components"]["unit"]) == ("Paris Road", "Apt 4")
    assert [span["tag"] for span in parse["spans"][-3:]] == ["locality", "region", "postcode"]


def test_a_code_means_what_its_field_says(client):
    assert places(ask(client, locality="London", country_name="CA"), "region") == ["Ontario"]
    assert set(places(ask(client, locality="Los Angeles", country_name="CA"), "country_code")) == {"CA"}
    assert places(ask(client, region="CA"), "name")[0] == "California"
    assert places(ask(client, locality="Glasgow", country_name="Scotland"), "country_code")[0] == "GB"


@pytest.mark.parametrize(
    ("fields", "name", "layer"),
    [
        ({"region": "New York", "country_name": "USA"}, "New York", "region"),
        ({"region": "Wyoming"}, "Wyoming", "region"),
        ({"locality": "Wien"}, "Vienna", "locality"),
        ({"locality": "Mexico", "country_name": "Mexico"}, "Mexico City", "locality"),
        ({"locality": "Cardiff", "postcode": "CF10 1AA", "country_name": "England"}, "CF10 1AA", "postalcode"),
        ({"locality": "Paris", "region": "NULL", "country_name": "N/A"}, "Paris", "locality"),
        ({"q": "Dresden", "locality": " "}, "Dresden", "locality"),
        ({"postcode": "2134.0", "country_name": "US"}, "02134", "postalcode"),
    ],
)
def test_a_field_decides_the_kind_of_place(client, fields, name, layer):
    answer = ask(client, **fields)
    assert (places(answer, "name")[0], places(answer, "layer")[0]) == (name, layer)


@pytest.mark.parametrize("street", ["Berlin", "75001"])
def test_a_street_is_never_read_as_a_town_or_a_postcode(client, street):
    assert ask(client, street=street)["features"] == []


def test_a_part_may_be_misspelt_or_have_lost_its_zero(client):
    assert places(ask(client, locality="Drsden", postcode="1069", country_name="Deutschland"), "postcode")[0] == "01069"


def test_a_batch_mixes_texts_and_parts_and_skips_blank_ones(client):
    items = ["Lyon", {"locality": "Lyon", "region": None, "postcode": " "}, {}, {"locality": "x" * 1001}]
    text, parts, empty, long = geocode_batch(client, items)
    assert places(text, "id") == places(parts, "id") != []
    assert [bad["error"]["type"] for bad in (empty, long)] == ["empty_text", "text_too_long"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"q": "Lyon", "region": "Rhône"}, "either q or region"), ({}, "q is required"), ({"locality": ""}, "empty")],
)
def test_a_query_has_a_text_or_parts(client, fields, cause):
    reply = client.get("/geocode", params=fields)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
