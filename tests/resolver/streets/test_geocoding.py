import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resolver.records import LAYERS
from service import operations
from tests.streets import point

STREET_LAYERS = LAYERS[:4]


@pytest.mark.parametrize(
    ("text", "street", "number"),
    [
        ("12 Main St, Montpelier, VT 05602", "main", 12),
        ("12 main street montpelier vt", "main", 12),
        ("12 Main, Montpelier VT", "main", 12),
        ("12 Main St, 05602", "main", 12),
        ("Acme Inc, 12 Main St Apt 3, Montpelier, Vermont", "main", 12),
        ("12 Mian St, Montpelier VT", "main", 12),
        ("12 Main Stret, Montpelier VT", "main", 12),
        ("12 Main St, Barre VT", "barre", 12),
        ("7 North Elm Street, Montpelier VT", "north", 7),
        ("7 Elm St S, Montpelier VT", "south", 7),
        ("9 Fifth Avenue, Montpelier VT", "fifth", 9),
        ("9 Fitfh Ave, Montpelier VT", "fifth", 9),
        ("9 Saint Paul Street, Montpelier VT", "saint", 9),
        ("4 Mill Lane, Quillby VT", "hamlet", 4),
        ("4 Mill Lane, VT 05699", "hamlet", 4),
        ("4 Orchard Way, Burlington VT", "unplaced", 4),
        ("4 Birch St, Somerville MA", "somerville", 4),
        ("4 CR 12, Barre VT", "county", 4),
        ("10 rue rivoli paris", "rivoli", 10),
        ("10 r. de Rivoli, 75001 Paris", "rivoli", 10),
        ("10 rue du fbg st honore 75008 paris", "faubourg", 10),
        ("10 rue du faubg st honore paris", "faubourg", 10),
        ("Hauptstr. 5, 10827 Berlin", "haupt", 5),
        ("Haupt Strasse 5, 13055 Berlin", "other haupt", 5),
        ("Hauptstrase 5, 10827 Berlin", "haupt", 5),
        ("Muellerstr 5 Berlin", "müller", 5),
    ],
)
def test_a_spelling_finds_its_house(geocode, text, street, number):
    best = geocode(text)[0]
    assert (best["layer"], best["match"], best["house_number"]) == ("address", "exact", str(number))
    assert best.metres_from(point(street, number)) < 1
    assert best["confidence"] > 0.8


def test_a_house_is_named_in_the_files_words_and_its_countrys_order(geocode):
    [best] = geocode("12 main street, montpelier vt 05602")
    assert best["id"] == "openaddresses:address:mainstreet/12@44.26,-72.57"
    assert (best["label"], best["street"]) == ("12 MAIN ST, Montpelier, Vermont, United States", "MAIN ST")
    assert (best["postcode"], best["county"], best["country_code"]) == ("05602", "Washington County", "US")
    assert geocode("Hauptstr. 5, 10827 Berlin")[0]["name"] == "Hauptstraße 5"


def test_a_structured_query_finds_the_house(geocode):
    assert geocode(street="12 Main St", locality="Barre", region="VT")[0].metres_from(point("barre", 12)) < 1


@pytest.mark.parametrize(
    "text",
    [
        "12 Quarry Rd, Montpelier VT",
        "12 Quarry Rd, Montpelier VT 05602",
        "12 Main St, Middlesex VT 05602",
        "12 Main St, Waterbury VT",
        "12 Main St, Montpelier, Idaho",
        "12 Main Ave, Montpelier VT",
        "12 E Elm St, Montpelier VT",
        "12 6th Ave, Montpelier VT",
        "12 Paul St, Montpelier VT",
        "10 rue de Rivoli, Montrouge",
        "10 rue Saint-Honoré, Paris",
        "4 Orchard Way, Shelburne VT",
        "10 Wyandotte St, Detroit, MI",
        "10 Birch St, Boston, MA",
        "10 Birch St, Cambridge, MA",
        "10 North Ave, Barre VT",
        "Marktstraße 3, 10827 Berlin",
    ],
)
def test_no_other_street_stands_in(geocode, text):
    found = geocode(text)
    assert found[0]["match"] == "fallback"
    assert not [place for place in found if place["layer"] in STREET_LAYERS]


@pytest.mark.parametrize("text", ["7 Elm St, Montpelier VT", "Hauptstraße 5, Berlin"])
def test_two_houses_that_fit_share_the_confidence(geocode, text):
    first, second, *_ = geocode(text)
    assert first["layer"] == second["layer"] == "address"
    assert first["confidence"] == pytest.approx(0.5, abs=0.03)
    assert first.metres_from(second.point) > 500


@pytest.mark.parametrize(
    ("line", "number", "match"),
    [
        ("20a Main St", "20A", "exact"),
        ("20 A Main St", "20A", "exact"),
        ("20 Main St", "20", "exact"),
        ("21½ Main St", "21 1/2", "exact"),
        ("21 1/2 Main St", "21 1/2", "exact"),
        ("52 Main St", "50-54", "exact"),
        ("50-54 Main St", "50-54", "exact"),
        ("10-12 Main St", "10", "fallback"),
    ],
)
def test_letters_fractions_and_ranges(geocode, line, number, match):
    best = geocode(f"{line}, Montpelier VT")[0]
    assert (best["layer"], best["house_number"], best["match"]) == ("address", number, match)


def test_a_house_under_its_post_offices_name_is_no_exact_match(geocode):
    best = geocode("10 Oak St, Montpelier, VT 05602")[0]
    assert (best["layer"], best["locality"], best["match"]) == ("address", "Middlesex", "fallback")


def test_numbers_by_block_and_flats_are_no_ranges(geocode):
    best = geocode("31-45 31st Ave, Astoria, NY 11106")[0]
    assert best["layer"] == "interpolation" and best.metres_from((40.765, -73.9155)) < 1
    assert geocode("33 31st Ave, Astoria, NY 11106")[0]["layer"] == "street"
    assert geocode("9 Queen Street, Auckland 1010")[0]["layer"] == "street"
    assert geocode("2/15 Queen Street, Auckland 1010")[0]["house_number"] == "15"


def test_bis_is_the_registers_b(geocode):
    assert geocode("20 bis rue de Rivoli, Paris")[0]["house_number"] == "20 b"


def test_a_unit_that_lies_apart_has_its_own_point(geocode):
    assert geocode("30 Main St Unit 7, Montpelier VT")[0].metres_from((44.2608, -72.5730)) < 1
    assert geocode("30 Main St Unit 8, Montpelier VT")[0].metres_from(point("main", 30)) < 1


def test_12_is_not_the_address_of_12_b(geocode):
    best = geocode("12 b rue de Rivoli, Paris")[0]
    assert (best["layer"], best["match"], best["house_number"]) == ("interpolation", "fallback", "12 b")
    assert best.metres_from(point("rivoli", 12)) < best["uncertainty_m"]


@pytest.mark.parametrize("number", [14, 15, 16])
def test_a_missing_number_lies_between_its_neighbours_on_its_own_side(geocode, number):
    best = geocode(f"{number} Main St, Montpelier VT")[0]
    assert (best["layer"], best["match"], best["house_number"]) == ("interpolation", "fallback", str(number))
    assert best.metres_from(point("main", number)) < 1


def test_a_letter_after_a_space_is_part_of_the_number(geocode):
    assert geocode("12 B Main St, Montpelier VT")[0]["name"] == "12 B MAIN ST"


def test_a_guess_at_the_spelling_is_not_interpolated(geocode):
    assert geocode("15 Mian St, Montpelier VT")[0]["layer"] == "street"


@pytest.mark.parametrize(("line", "match"), [("900 Main St", "fallback"), ("Main Street", "exact")])
def test_the_street_is_the_answer_without_a_house(geocode, line, match):
    best = geocode(f"{line}, Montpelier VT")[0]
    assert (best["layer"], best["match"], best["house_number"]) == ("street", match, None)
    assert best.metres_from(point("main", 10)) < best["uncertainty_m"] < 400


@pytest.mark.parametrize(
    ("line", "lat", "lon"),
    [
        ("150 E Grubb St", 36.19013, -76.468),
        ("149 East Grubb Street", 36.18987, -76.468),
        ("298 N Church St", 36.186, -76.46983),
    ],
)
def test_a_number_lies_along_its_side_of_a_tiger_range(geocode, line, lat, lon):
    best = geocode(f"{line}, Hertford NC 27944")[0]
    assert (best["layer"], best["source"], best["postcode"]) == ("interpolation", "tiger", "27944")
    assert best.metres_from((lat, lon)) < 8


@pytest.mark.parametrize(
    ("text", "lat", "lon", "metres"),
    [
        ("Church St & Grubb St, Hertford NC", 36.19, -76.47, 1),
        ("Main St and School St, Montpelier VT", 44.26, -72.575, 30),
    ],
)
def test_two_streets_meet(geocode, text, lat, lon, metres):
    best = geocode(text)[0]
    assert (best["layer"], best["match"]) == ("intersection", "exact")
    assert best.metres_from((lat, lon)) < metres


@pytest.mark.parametrize("text", ["Main St & 5th Ave, Montpelier VT", "Main St & Back St, Barre VT"])
def test_streets_that_do_not_meet_give_the_first(geocode, text):
    best = geocode(text)[0]
    assert (best["layer"], best["match"], best["street"]) == ("street", "fallback", "MAIN ST")


def test_rows_without_a_town_take_it_from_where_they_lie(geocode):
    best = geocode("4 Orchard Way, Burlington VT")[0]
    assert (best["locality"], best["region"], best["postcode"][:3]) == ("Burlington", "Vermont", "054")


def test_with_no_town_a_house_is_a_guess_unless_the_focus_is_near(geocode):
    assert geocode("12 Quarry Rd")[0]["confidence"] < 0.5
    near = geocode("12 Main St", lat=44.19, lon=-72.5)[0]
    assert (near["locality"], near["layer"]) == ("Barre", "address")


def test_filters_hold_for_houses(geocode):
    text = "12 Main St, Montpelier VT"
    assert geocode(text, layers="locality")[0]["label"] == "Montpelier, Vermont, United States"
    assert geocode(text, layers="street")[0]["name"] == "MAIN ST"
    assert geocode(text, circle="44.2601,-72.5748,0.02")[0]["layer"] == "address"
    assert geocode(text, bbox="0,0,1,1") == geocode(text, country="DE") == []


@pytest.mark.parametrize(
    "line", ["12 Main St", "15 Main St", "21 1/2 Main St", "Main St", "Main St & School St", "PO Box 5"]
)
def test_an_id_finds_its_result_again(geocode, street_resolver, line):
    best = geocode(f"{line}, Montpelier VT 05602")[0]
    [again] = operations.places_by_id(street_resolver, [best["id"], "tiger:street:nowhere@99.00,1.00", "x"])
    assert (again["properties"]["id"], again["geometry"]["coordinates"]) == (best["id"], best.point[::-1])
    assert operations.areas_around(street_resolver, best["id"])["region"] == ("geonames:region:5242283", "VT")


def test_debug_explains_a_house_by_its_place_and_what_was_found(parser, street_resolver):
    [answer] = operations.geocode(parser, street_resolver, [{"text": "12 Main St, Barre VT", "debug": True}], 1)
    best = answer["debug"]["candidates"][0]
    assert best["id"] == answer["features"][0]["properties"]["id"]
    assert {"name", "in_region", "address_found"} <= best["terms"].keys()
    assert best["score"] == pytest.approx(sum(t["value"] * t["weight"] for t in best["terms"].values()), abs=0.01)


WORDS = (
    "12 15 20a 1/2 - & , b bis N S St Main Elm rue de Rivoli Paris Montpelier VT 05602 Hauptstr. Berlin ½ ² ١٢ # . '"
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(min_size=1, max_size=3), min_size=1, max_size=8).map(" ".join))
def test_any_text_gets_sorted_results_and_suggestions(parser, street_resolver, text):
    [answer] = operations.geocode(parser, street_resolver, [{"text": text}], 5)
    confidences = [feature["properties"]["confidence"] for feature in answer["features"]]
    assert confidences == sorted(confidences, reverse=True) and all(0 <= one <= 1 for one in confidences)
    assert (
        len(operations.autocomplete(parser, street_resolver, {"q": text, "lat": 44.26, "lon": -72.57})["features"]) <= 5
    )
