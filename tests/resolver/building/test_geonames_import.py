import pytest

from resolver.build import build_gazetteer
from resolver.errors import GazetteerError
from tests.resolver.building.asking import ask, contents
from tests.resolver.building.geonames_files import TOWNS, town_table, write_geonames
from tests.resolver.building.wof_files import record


def test_geonames_alone_makes_a_whole_gazetteer(built, tmp_path):
    resolver = built(geonames=write_geonames(tmp_path / "geonames"), embedded=False)
    best = ask(resolver, postcode="9000", locality="Gent")[0]
    assert (best.label, best.county) == ("9000, Gent, Flanders, Belgium", "Provincie Oost-Vlaanderen")
    assert ask(resolver, region="Vlaanderen")[0].id == "geonames:region:21"
    assert ask(resolver, postcode="SW1A 1AA")[0].locality == "London"


def test_newer_towns_replace_their_countrys_and_keep_the_old_names(built, tmp_path):
    towns = [(101, "Ghent", "", 51.06, 3.73, "BE", "VLG", "VOV", 260_000)]
    resolver = built(geonames=write_geonames(tmp_path / "geonames", towns, [], []))
    assert ask(resolver, locality="Gaunt")[0].name == "Ghent"
    assert ask(resolver, postcode="9000")[0].locality == "Ghent"
    assert "geonames:locality:102" not in [match.id for match in ask(resolver, locality="Deinze")]
    assert ask(resolver, locality="Paris")[0].id == "geonames:locality:104"


def test_full_dutch_postcodes_are_read(built, tmp_path):
    full = [("NL", "1012 JS", "Amsterdam", "", "", 52.3731, 4.8926)]
    districts = [("NL", "1012", "Amsterdam", "", "", 52.37, 4.89)]
    best = ask(built(geonames=write_geonames(tmp_path / "geonames", [], districts, full)), postcode="1012JS")[0]
    assert (best.name, best.lat, best.locality) == ("1012 JS", 52.3731, "Amsterdam")


def test_a_few_stray_records_do_not_replace_a_country(built, tmp_path):
    towns = [(200 + row, f"Dorp {chr(97 + row)}x", "", 50 + row / 10, 4, "BE", "VLG", "", 900) for row in range(20)]
    stray = record(85_000_080, "locality", "Dorp ax", 50.001, 4, above={})
    resolver = built([stray], geonames=write_geonames(tmp_path / "geonames", towns, [], []))
    nearest = [found.match.id for found in resolver.reverse(50, 4, limit=2)]
    assert nearest == ["whosonfirst:locality:85000080", "geonames:locality:201"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_endings_change_nothing(tmp_path, newline):
    clean, saved = write_geonames(tmp_path / "clean"), write_geonames(tmp_path / "saved")
    (saved / "cities500.zip").unlink()
    (saved / "cities500.txt").write_text(town_table(TOWNS) + "\n", encoding="utf-8-sig", newline=newline)
    for folder in clean, saved:
        build_gazetteer(folder / "out.sqlite", geonames=folder, embedded=False)
    assert contents(saved / "out.sqlite") == contents(clean / "out.sqlite")


def test_a_point_off_the_globe_is_named_by_its_line(built, tmp_path):
    towns = [TOWNS[0], (108, "Swapped", "", 151.2, -33.9, "FJ", "", "", 1)]
    with pytest.raises(GazetteerError, match=r"cities500\.zip, line 2"):
        built(geonames=write_geonames(tmp_path / "geonames", towns))
