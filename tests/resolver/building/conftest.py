"""A small pack that stands in for the embedded gazetteer, and gazetteers built on it."""

from contextlib import ExitStack, closing
from itertools import count

import pytest

from resolver.build import build_gazetteer
from resolver.pack import pack_embedded
from resolver.resolve import Resolver
from tests.resolver.building.geonames_files import write_geonames
from tests.resolver.building.wof_files import write_database, write_repository


@pytest.fixture(scope="session")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    pack_embedded(write_geonames(folder / "geonames"), folder / "data")
    return folder / "data"


@pytest.fixture(scope="session")
def belgian_file(tmp_path_factory, pack):
    folder = tmp_path_factory.mktemp("belgian")
    build_gazetteer(folder / "out.sqlite", [write_repository(folder / "repository")], pack=pack)
    return folder / "out.sqlite"


@pytest.fixture(scope="session")
def belgian(belgian_file):
    with closing(Resolver(belgian_file)) as opened:
        yield opened


@pytest.fixture
def built(tmp_path, pack):
    """Builds on the small pack, from records or other sources, and opens the result."""
    numbers = count()
    with ExitStack() as opened:

        def build(records=None, **sources):
            out = tmp_path / f"{next(numbers)}.sqlite"
            if records:
                sources["wof"] = [write_database(out.with_suffix(".db"), records)]
            build_gazetteer(out, pack=pack, **sources)
            return opened.enter_context(closing(Resolver(out)))

        yield build
