import json
from pathlib import Path

import pytest

from resolver.geometry import Point, km_between

REPORTS = [json.loads(line) for line in Path(__file__).with_name("reports.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("row", REPORTS, ids=lambda row: f"{row['kind']}-{row['text']}")
def test_a_failure_reported_of_other_geocoders(find, row):
    best = find(row["text"])[0]
    assert km_between(Point(best["lat"], best["lon"]), Point(row["lat"], row["lon"])) <= row["km"]


@pytest.mark.parametrize(
    ("town", "country", "spellings"),
    [
        ("Munich", "DE", ["MÜNCHEN", "Muenchen", "munchen", "Munich, DE-BY", "Monaco di Baviera", "Мюнхен"]),
        ("Sankt Gallen", "CH", ["St. Gallen", "St Gallen, Schweiz", "9000 Saint Gallen"]),
        ("Aix-en-Provence", "FR", ["aix en provence", "Aix-en-Provence, Frankreich", "AIX EN PROVENCE CEDEX 1"]),
        ("Chemnitz", "DE", ["Chemnitz Sachs", "Chemnitz (Sachsen)", "Hauptstraße 4, Chemnitz/Sa."]),
        ("Toronto", "CA", ["Toronto ON", "Toronto, CA-ON", "Toronto, Ontario, Kanada"]),
        ("Tokyo", "JP", ["東京", "Токио", "Tokio, Japon"]),
        ("Cairo", "EG", ["القاهرة", "Le Caire"]),
        ("San Juan", "PR", ["San Juan PR", "San Juan, PR 00901, USA"]),
        ("Saint-Denis", "RE", ["97400 Saint-Denis, France"]),
        ("Philadelphia", "US", ["Philadelpia", "Phildelpia PA", "Philadelphia, Pensylvania"]),
        ("Albuquerque", "US", ["Albuqerqe, New Mexico", "12 Main St, Albuquerqeu NM"]),
    ],
)
def test_a_town_however_it_is_written(find, town, country, spellings):
    firsts = {text: find(text)[0] for text in spellings}
    assert {text: (best["locality"], best["country_code"]) for text, best in firsts.items()} == dict.fromkeys(
        spellings, (town, country)
    )


def test_an_exact_name_is_never_corrected_to_a_larger_place(find):
    assert find("Dresdon")[0]["name"] == "Dresden"
    assert find("Bostonia, CA")[0]["name"] == "Bostonia"


def test_east_is_no_typo_for_west(find):
    assert "Upper West Side" not in [place["name"] for place in find("Upper East Side, New York")]


def test_a_hamlet_named_after_the_stated_area_does_not_stand_in_for_it(find):
    assert [find(text)[0]["country_code"] for text in ("Soho, New York", "Nowhereton, Ireland")] == ["US", "IE"]


def test_a_territorys_postcode_comes_once_under_its_own_code(find):
    assert [place["country_code"] for place in find("JE2 3NN")] == ["JE"]


def test_an_unknown_hamlet_is_not_respelt_away_from_its_postcode(find):
    assert find("Dorfstraße 1, 01069 Leipzog")[0]["postcode"] == "01069"


def test_a_street_named_after_a_town_does_not_name_the_town(find):
    assert find("3 London Road, HP1 2RA")[0]["locality"] != "London"


@pytest.mark.parametrize(
    ("text", "layer", "name"),
    [
        ("NY", "region", "New York"),
        ("NYC", "locality", "New York City"),
        ("350 5th Ave, NYC", "locality", "New York City"),
        ("Nevada", "region", "Nevada"),
        ("Jamaica", "country", "Jamaica"),
    ],
)
def test_a_name_of_several_kinds_of_place(find, text, layer, name):
    best = find(text)[0]
    assert (best["layer"], best["name"]) == (layer, name)


@pytest.mark.parametrize(
    ("text", "code", "country"),
    [
        ("SW1A2AA", "SW1A 2AA", "GB"),
        ("k1a 0b1", "K1A 0B1", "CA"),
        ("97215-1234", "97215", "US"),
        ("75008 Paris Cedex 08", "75008", "FR"),
        ("D-01069", "01069", "DE"),
        ("F-75001", "75001", "FR"),
        ("D 10115", "10115", "DE"),
        ("CH-8001", "8001", "CH"),
        ("1069 Dresden", "01069", "DE"),
        ("Boston MA 2134", "02134", "US"),
        ("11000 Praha", "110 00", "CZ"),
    ],
)
def test_a_postcode_however_it_is_written(find, text, code, country):
    best = find(text)[0]
    assert (best["postcode"], best["country_code"]) == (code, country)
