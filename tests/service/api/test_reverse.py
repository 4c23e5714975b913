import pytest

from tests.service.api.test_geocode import places


def reverse(client, lat, lon, **options):
    return client.get("/reverse", params={"lat": lat, "lon": lon, **options}).raise_for_status().json()


def test_the_nearest_towns_come_with_their_distances_and_no_parse(client):
    answer = reverse(client, 44.26, -72.58)
    distances = places(answer, "distance_m")
    assert (places(answer, "name")[0], answer["parse"], len(distances)) == ("Montpelier", None, 5)
    assert distances == sorted(distances)
    assert distances[0] < 1000


def test_options_filter_and_translate(client):
    answer = reverse(client, 48.573, 7.815, country="fr", lang="de", limit=2)
    assert places(answer, "country") == ["Frankreich"] * 2


def test_a_country_is_found_behind_many_nearer_towns_of_another(client):
    answer = reverse(client, 48.08, 7.36, country="CH")
    assert places(answer, "country_code") == ["CH"] * 5
    assert places(answer, "confidence") == sorted(places(answer, "confidence"), reverse=True)


def test_both_sides_of_the_antimeridian_are_one_place(client):
    assert places(reverse(client, -16.8, 180), "id") == places(reverse(client, -16.8, -180), "id") != []


def test_mid_ocean_has_no_result(client):
    assert reverse(client, 30, -40)["features"] == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [("lat=91&lon=0", "lat"), ("lat=1", "lon"), ("lat=nan&lon=0", "lat"), ("lat=1&lon=1&q=x", "'q'")],
)
def test_a_bad_point_is_refused_with_the_cause(client, query, cause):
    reply = client.get(f"/reverse?{query}")
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
