import pytest

from resolver.geometry import Point, km_between
from service import operations


class Found(dict):
    """A feature's properties, with its point."""

    def __init__(self, feature):
        super().__init__(feature["properties"])
        self.point = Point(*feature["geometry"]["coordinates"][::-1])

    def metres_from(self, point):
        return 1000 * km_between(self.point, Point(*point))


@pytest.fixture
def geocode(parser, street_resolver):
    def ask(text=None, **options):
        [answer] = operations.geocode(parser, street_resolver, [{"text": text, **options}], 5)
        return list(map(Found, answer["features"]))

    return ask


@pytest.fixture
def suggest(parser, street_resolver):
    return lambda q, **options: list(
        map(Found, operations.autocomplete(parser, street_resolver, {"q": q, **options})["features"])
    )


@pytest.fixture
def reverse(street_resolver):
    return lambda lat, lon, **options: list(
        map(Found, operations.reverse(street_resolver, {"lat": lat, "lon": lon, **options})["features"])
    )
