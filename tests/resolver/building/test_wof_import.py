from pathlib import Path

import pytest

from resolver.build import build_gazetteer
from resolver.errors import GazetteerError
from tests.resolver.building import wof_files as wof
from tests.resolver.building.asking import ask, contents, query, rows
from tests.resolver.building.wof_files import GHENT, record

REAL_REPOSITORIES = Path(__file__).parents[4] / "shared/data/gazetteer/wof/geojson"
FORMS = {
    "db": lambda folder: wof.write_database(folder / "a.db"),
    "go db": lambda folder: wof.write_database(folder / "a.db", go_variant=True),
    "db.bz2": lambda folder: wof.compressed(wof.write_database(folder / "a.db")),
    "downloads": lambda folder: wof.write_database(folder / "whosonfirst-data-admin-be-latest.db").parent,
    **{kind: lambda folder, kind=kind: wof.write_archive(folder, kind) for kind in ("tar", "bztar", "xztar", "zip")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_records_gives_the_same_gazetteer(form, tmp_path, pack, belgian_file):
    build_gazetteer(tmp_path / "out.sqlite", [FORMS[form](tmp_path)], pack=pack)
    assert contents(tmp_path / "out.sqlite") == contents(belgian_file)


@pytest.mark.parametrize("name", ["Gent", "Gand", "Ghent", "Гент", "Gante", "Gaunt"])
def test_a_town_is_found_once_by_any_of_its_names_in_any_source(belgian, name):
    assert [match.id for match in ask(belgian, locality=name)] == [f"whosonfirst:locality:{GHENT}"]


def test_lang_picks_the_names(belgian):
    assert ask(belgian, {"lang": "fr"}, locality="Gent")[0].label == "Gand, Oost-Vlaanderen, Belgique"


def test_records_are_skipped_and_counted_by_reason(belgian_file):
    assert dict(rows(belgian_file, "SELECT * FROM skipped")) == {
        "alternate geometry": 1,
        "deprecated": 1,
        "superseded": 1,
        "no longer current": 1,
        "place without a point": 1,
        "placetype campus": 1,
        "merged with another record of the same town": 2,
    }
    assert rows(belgian_file, "SELECT name FROM spr WHERE id BETWEEN 85000020 AND 85000029") == []


def test_hierarchy_population_and_concordances_are_kept(belgian_file):
    ancestors = dict(rows(belgian_file, f"SELECT ancestor_placetype, ancestor_id FROM ancestors WHERE id = {GHENT}"))
    assert ancestors == {
        "locality": GHENT,
        "region": wof.EAST_FLANDERS,
        "macroregion": wof.FLANDERS,
        "country": wof.BELGIUM,
    }
    assert rows(belgian_file, f"SELECT population FROM place_facts WHERE id = {GHENT}") == [(231_000,)]
    assert rows(belgian_file, "SELECT id, other_id FROM concordances WHERE other_source = 'gn:id'") == [(GHENT, "101")]


@pytest.mark.parametrize("region", ["Oost-Vlaanderen", "VOV", "Vlaams Gewest"])
def test_a_town_lies_in_its_region_and_macroregion(belgian, region):
    best = belgian.candidates(query(locality="Gent", region=region))[0]
    assert (best.site.id, best.terms["in_region"]) == (GHENT, 1)


def test_a_neighbourhood_follows_its_town_to_the_record_that_superseded_it(belgian):
    best = ask(belgian, locality="Patershol")[0]
    assert (best.layer, best.name, best.locality, best.region) == (
        "neighbourhood",
        "Patershol",
        "Gent",
        "Oost-Vlaanderen",
    )


def test_only_the_covered_country_is_replaced(belgian, belgian_file):
    assert rows(belgian_file, "SELECT id FROM spr WHERE name = 'Deinze'") == []
    assert ask(belgian, locality="Paris")[0].id == "geonames:locality:104"
    assert ask(belgian, postcode="SW1A 2AA")[0].name == "SW1A 2AA"


def test_postcodes_alone_leave_the_towns(built):
    resolver = built([record(85_000_040, "postalcode", "9000", 0, 0)])
    assert ask(resolver, locality="Deinze")[0].id == "geonames:locality:102"
    best = ask(resolver, postcode="9000")[0]
    assert (best.source, best.locality, best.region) == ("whosonfirst", "Gent", "Flanders")


def test_without_the_embedded_places_postcodes_still_borrow_points(built):
    resolver = built(wof.RECORDS, embedded=False)
    assert resolver.country_codes == {"BE"}
    best = ask(resolver, postcode="9000")[0]
    assert (best.lat, best.lon, best.locality) == (51.04, 3.71, "Gent")


@pytest.mark.parametrize(("code", "point"), [("9000", (51.04, 3.71)), ("9031", (51.06, 3.65)), ("9099", (51.05, 3.73))])
def test_a_postcode_has_its_own_point_or_geonames_or_its_towns(belgian, code, point):
    best = ask(belgian, postcode=code)[0]
    assert (best.lat, best.lon, best.source) == (*point, "whosonfirst")


def test_a_postcode_keeps_its_id(belgian):
    assert ask(belgian, postcode="9000")[0].id == f"whosonfirst:postalcode:{wof.CODE_9000}"


def test_a_postcode_with_no_point_counts_for_the_posterior_but_is_not_served(belgian):
    assert [match.country_code for match in ask(belgian, postcode="1234")] == ["FR"]
    candidates = belgian.candidates(query(postcode="1234", locality="Lotenhulle"))
    assert {c.site.country: c.terms["country_posterior"] for c in candidates} == {"FR": 0.5, "BE": 0.5}


def test_full_postcodes_join_the_new_towns(built):
    resolver = built(
        [
            record(85_000_050, "locality", "London", 51.5, -0.12, above={}, country="GB"),
            record(85_000_051, "postalcode", "SW1A 2AA", 0, 0, above={}, country="GB"),
            record(85_000_052, "postalcode", "SW1A 9ZZ", 0, 0, above={"locality_id": 85_000_050}, country="GB"),
        ]
    )
    best = ask(resolver, postcode="SW1A 2AA")[0]
    assert (best.id, best.lat, best.locality) == ("whosonfirst:postalcode:85000051", 51.5035, "London")
    assert ask(resolver, postcode="SW1A 9ZZ")[0].name == "SW1A"


def test_namesakes_across_a_border_stay_apart(built):
    regions = [record(85_000_060 + side, "region", f"Bank {side}", 50, 4 + side, above={}) for side in (0, 1)]
    towns = [
        record(85_000_070 + side, "locality", "Brug", 50, 4.5 + side / 100, above={"region_id": 85_000_060 + side})
        for side in (0, 1)
    ]
    assert {found.match.region for found in built(regions + towns).reverse(50, 4.5, limit=2)} == {"Bank 0", "Bank 1"}


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_copy_of_a_record_stays(built, order):
    copies = [
        record(GHENT, "locality", name, 51, 3.7, wof__lastmodified=when) for name, when in (("Oud", 1), ("Nieuw", 2))
    ]
    assert built(copies[::order]).reverse(51, 3.7)[0].match.name == "Nieuw"


@pytest.mark.parametrize(
    "fault",
    [
        {"wof__hierarchy": "none"},
        {"geom__latitude": "north"},
        {"wof__name": None},
        {"country": ""},
        {"wof__id": 10**30},
    ],
)
def test_a_malformed_record_spoils_no_other(built, fault):
    resolver = built(
        [record(GHENT, "locality", "Gent", 51, 3.7), record(wof.LIEGE, "locality", "Stuk", 51, 4, **fault)]
    )
    assert [found.match.name for found in resolver.reverse(51, 4) if found.match.source == "whosonfirst"] == ["Gent"]


def test_an_id_that_another_source_uses_is_refused(built):
    with pytest.raises(GazetteerError, match="one id to different places"):
        built([record(104, "locality", "Gent", 51, 3.7)])


@pytest.mark.skipif(not REAL_REPOSITORIES.exists(), reason="needs the real repositories")
def test_the_real_belgian_repository(built):
    resolver = built(wof=[REAL_REPOSITORIES / "whosonfirst-data-admin-be.tar.xz"])
    towns = {101748083: "Luik Liège Lüttich Liege", 1175610569: "Brussel Bruxelles Brüssel Brussels"}
    for wof_id, names in towns.items():
        for name in names.split():
            found = [match.id for match in ask(resolver, locality=name) if match.layer == "locality"]
            assert found == [f"whosonfirst:locality:{wof_id}"]
    grand_place = resolver.reverse(50.8467, 4.3525)[0]
    assert (grand_place.match.name, grand_place.distance_m) == ("Brussels", 0)
