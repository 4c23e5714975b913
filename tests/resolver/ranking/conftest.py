import pytest

from service import operations


@pytest.fixture(scope="session")
def find(parser, resolver):
    """A text's places, each as its properties with `lat` and `lon`."""

    def find(text, **options):
        [answer] = operations.geocode(parser, resolver, [{"text": text, **options}], 5)
        return [
            feature["properties"] | dict(zip(("lon", "lat"), feature["geometry"]["coordinates"], strict=True))
            for feature in answer["features"]
        ]

    return find
