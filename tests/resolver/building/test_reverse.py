import math
from random import Random

import pytest
import shapely

from resolver.geometry import Point, km_between
from resolver.outlines import outline_of
from tests.resolver.building.wof_files import record


def named(resolver, lat, lon, **options):
    return [found.match.name for found in resolver.reverse(lat, lon, **options)]


def test_the_containing_places_come_first_with_the_town_leading(belgian):
    found = belgian.reverse(51.058, 3.722)
    assert [f.match.name for f in found] == ["Gent", "Patershol", "Oost-Vlaanderen", "Vlaams Gewest", "Belgium"]
    assert {(f.match.match, f.distance_m) for f in found} == {("exact", 0)}


def test_a_municipalitys_polygon_names_its_town_though_another_is_nearer(belgian):
    [found] = belgian.reverse(51.055, 3.655, limit=1)
    assert (found.match.name, found.match.postcode) == ("Gent", "9031")


def test_a_town_without_a_polygon_leads_only_from_close_by(belgian):
    assert named(belgian, 51.05, 3.47, limit=2) == ["Lotenhulle", "Oost-Vlaanderen"]
    assert named(belgian, 50.75, 3.9, limit=1) == ["Oost-Vlaanderen"]


def test_without_polygons_the_nearest_town_comes_with_its_distance(belgian):
    [found] = belgian.reverse(48.95, 2.35, limit=1)
    assert (found.match.name, found.match.match) == ("Paris", "fallback")
    assert found.distance_m == pytest.approx(11_120, abs=10)


def test_options_filter_and_translate(belgian):
    assert named(belgian, 51.05, 3.73, limit=1, lang="fr") == ["Gand"]
    assert named(belgian, 50.1, 3.0, countries=frozenset({"FR"})) == ["Paris"]


@pytest.mark.parametrize("lon", [179.9, 180, -180, -179.9])
def test_the_nearest_town_may_lie_across_the_antimeridian(belgian, lon):
    assert named(belgian, -16.8, lon) == ["Waiyevo", "Labasa"]


@pytest.mark.parametrize("east", [-179, 181])
def test_a_polygon_may_cross_the_antimeridian(built, east):
    island = record(85_000_090, "locality", "Island", 10, 179.5, above={}, country="KI")
    island["geometry"] = {"type": "Polygon", "coordinates": [[[179, 9], [east, 9], [east, 11], [179, 11], [179, 9]]]}
    resolver = built([island])
    for lon in 179.2, 180, -180, -179.2:
        assert resolver.reverse(10.5, lon)[0].distance_m == 0
    assert resolver.reverse(10, 0) == []


@pytest.mark.parametrize("point", [(30, -40), (0, 0), (-45, -130), (90, 0), (-90, 180)])
def test_mid_ocean_and_the_poles_give_no_result(resolver, point):
    assert resolver.reverse(*point) == []


def test_the_nearest_towns_agree_with_brute_force(built):
    random = Random(1)

    def anywhere():
        return Point(random.uniform(70, 80), (random.uniform(170, 190) + 180) % 360 - 180)

    towns = {f"Town {number}": anywhere() for number in range(1500)}
    records = [
        record(85_100_000 + n, "locality", name, *at, country="RU") for n, (name, at) in enumerate(towns.items())
    ]
    resolver = built(records)
    for point in (anywhere() for _ in range(100)):
        assert named(resolver, *point, limit=3) == sorted(towns, key=lambda name: km_between(point, towns[name]))[:3]


def test_the_pieces_of_a_large_polygon_are_small_and_cover_just_it():
    random = Random(2)
    spokes = [(step / 5000 * math.tau, random.uniform(0.9, 1)) for step in range(5000)]
    rings = [[[size * length * math.cos(a), size * length * math.sin(a)] for a, length in spokes] for size in (2, 1)]
    pieces = shapely.from_wkb(outline_of({"type": "Polygon", "coordinates": rings}).pieces)
    whole = shapely.Polygon(rings[0], rings[1:])
    assert shapely.get_num_coordinates(pieces).max() <= 1000
    for x, y in ((random.uniform(-2, 2), random.uniform(-2, 2)) for _ in range(300)):
        assert shapely.intersects_xy(pieces, x, y).any() == shapely.intersects_xy(whole, x, y)


def test_a_polygon_that_crosses_itself_is_mended():
    assert outline_of({"type": "Polygon", "coordinates": [[[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]]}).area == 2
