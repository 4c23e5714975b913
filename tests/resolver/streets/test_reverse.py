from tests.streets import point


def test_the_nearest_address_comes_before_the_town(reverse):
    lat, lon = point("main", 12)
    house, town, *_ = reverse(lat + 0.00005, lon)
    assert (house["name"], house["layer"], house["match"], house["distance_m"]) == ("12 MAIN ST", "address", "exact", 6)
    assert town["name"] == "Montpelier"


def test_layers_choose_what_is_near(reverse):
    at = point("main", 12)
    assert {place["house_number"] for place in reverse(*at, layers="address", limit=3)} == {"10", "12", "13"}
    assert reverse(*at, layers="street")[0]["name"] == "MAIN ST"
    assert [place["name"] for place in reverse(*at, layers="region,country")] == ["Vermont", "United States"]


def test_a_street_is_as_near_as_its_nearest_house(reverse):
    assert reverse(*point("main", 40), layers="street")[0]["distance_m"] == 0


def test_a_postcode_or_area_is_found_from_the_nearest_town(reverse):
    assert reverse(48.8555, 2.3604, layers="postalcode")[0]["postcode"].startswith("750")
    assert reverse(44.26, -72.57, layers="country")[0]["distance_m"] == 0
    assert reverse(49.6, -4.5, layers="country")[0]["distance_m"] > 50_000


def test_far_from_any_address_the_town_is_the_answer(reverse):
    assert reverse(44.29, -72.62)[0]["layer"] == "locality"


def test_a_tiger_range_gives_the_number_on_the_points_side(reverse):
    north, south = reverse(36.1902, -76.468)[0], reverse(36.1898, -76.468)[0]
    assert (north["layer"], north["name"], south["name"]) == ("interpolation", "148 E Grubb St", "149 E Grubb St")
