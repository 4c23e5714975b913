import pytest


@pytest.fixture
def ask(client):
    def places(path):
        return [found["properties"] for found in client.get(f"/addok/{path}").raise_for_status().json()["features"]]

    return places


def test_the_body_repeats_the_question(client):
    answer = client.get("/addok/search/?q=Nantes&limit=100").json()
    assert (answer["version"], answer["query"], answer["limit"]) == ("draft", "Nantes", 100)
    assert answer["attribution"] and answer["licence"]
    place = answer["features"][0]["properties"]
    assert (place["type"], place["label"], place["city"]) == ("municipality", "Nantes", "Nantes")
    assert place["context"] == "Loire-Atlantique, Pays de la Loire"


def test_a_town_in_place_of_a_house_scores_lower(ask):
    assert ask("search?q=8 rue Crébillon, Nantes")[0]["score"] <= 0.6 < 0.9 < ask("search?q=Nantes")[0]["score"] <= 1


def test_france_is_preferred(ask):
    assert ask("search?q=75001")[0]["city"] == "Paris"
    assert ask("search?q=Nanc")[0]["name"] == "Nancy"
    assert ask("search?q=Montpelier, VT")[0]["context"].endswith("Vermont")


def test_autocomplete_can_be_turned_off(ask):
    assert ask("search?q=Chateaur")[0]["name"] == "Châteauroux"
    assert "Châteauroux" not in [place["name"] for place in ask("search?q=Chateaur&autocomplete=0")]


def test_a_postcode_both_locates_and_filters(ask):
    assert [(place["city"], place["postcode"]) for place in ask("search?q=8 bd du port&postcode=44380")] == [
        ("Pornichet", "44380")
    ]
    assert ask("search?q=Nantes&postcode=-") == []


def test_type_filters(ask):
    assert ask("search?q=Nantes&type=housenumber") == []
    assert ask("search?q=Nantes&type=municipality")


def test_reverse_gives_one_place_with_its_distance(ask):
    [place] = ask("reverse/?lat=44.28&lon=-72.5754")
    assert place["city"] == "Montpelier" and 2100 < place["distance"] < 2300
