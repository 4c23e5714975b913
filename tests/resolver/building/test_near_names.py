from contextlib import closing
from random import Random

import pytest
from rapidfuzz.distance import OSA

from resolver.build import build_gazetteer
from resolver.store.gazetteer import Gazetteer
from resolver.store.near_names import NearKey, near_keys
from tests.resolver.building.wof_files import record, write_database


def opened_with(folder, towns):
    records = [
        record(85_200_000 + number, "locality", name, 50, 4, country=country, wof__population=population)
        for number, (name, country, population) in enumerate(towns)
    ]
    build_gazetteer(folder / "out.sqlite", [write_database(folder / "in.db", records)], embedded=False)
    return closing(Gazetteer(folder / "out.sqlite"))


@pytest.fixture(scope="module")
def gazetteer(tmp_path_factory):
    towns = [("Berlin", "DE", 3000), ("Berlin", "US", 10), ("Merlin", "US", 20), ("Bern", "CH", 9000), ("Ulm", "DE", 5)]
    with opened_with(tmp_path_factory.mktemp("near"), towns) as opened:
        yield opened


def test_fewest_edits_come_first_then_the_largest(gazetteer):
    assert near_keys(gazetteer, "verlin") == [NearKey("berlin", 1, 3000), NearKey("merlin", 1, 20)]
    assert [near.key for near in near_keys(gazetteer, "berlni")] == ["berlin", "bern", "merlin"]


def test_countries_filter_and_change_the_order(gazetteer):
    assert near_keys(gazetteer, "verlin", ["US"]) == [NearKey("merlin", 1, 20), NearKey("berlin", 1, 10)]


@pytest.mark.parametrize("key", ["", "ulx", "bxrx", "x" * 1000])
def test_short_keys_get_fewer_edits_and_endless_ones_none(gazetteer, key):
    assert near_keys(gazetteer, key) == []


def test_it_finds_just_what_brute_force_finds(tmp_path):
    random = Random(3)

    def word():
        return "".join(random.choices("aeinrbkжд", k=random.randint(3, 7)))

    keys = {word() for _ in range(2000)}
    with opened_with(tmp_path, [(key, "BE", 1) for key in sorted(keys)]) as gazetteer:
        for typed, most in ((word(), random.randint(1, 2)) for _ in range(200)):
            expected = {key: edits for key in keys if 0 < (edits := OSA.distance(typed, key)) <= most}
            found = near_keys(gazetteer, typed, max_edits=most, limit=len(keys))
            assert {near.key: near.edits for near in found} == expected
