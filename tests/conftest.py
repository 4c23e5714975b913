"""The shipped model, the embedded gazetteer and a real server, each opened once for the whole run."""

from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from resolver.build import build_gazetteer
from service.loading import load_parser, load_resolver
from tests.server import running_server
from tests.streets import write_addresses

# The same examples on every run, and no failure for being slow.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def parser():
    return load_parser(None, "cpu")


@pytest.fixture(scope="session")
def resolver():
    with closing(load_resolver(None)) as opened:
        yield opened


@pytest.fixture(scope="session")
def server():
    with running_server("--device", "cpu") as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    """An httpx client whose base URL is the server's."""
    return server.client


@pytest.fixture(scope="session")
def street_gazetteer(tmp_path_factory):
    """The embedded gazetteer with the invented addresses of `tests.streets`."""
    folder = tmp_path_factory.mktemp("streets")
    build_gazetteer(folder / "gazetteer.sqlite", addresses=write_addresses(folder))
    yield folder / "gazetteer.sqlite"
    (folder / "gazetteer.sqlite").unlink()


@pytest.fixture(scope="session")
def street_resolver(street_gazetteer):
    with closing(load_resolver(street_gazetteer)) as opened:
        yield opened


@pytest.fixture(scope="session")
def street_server(street_gazetteer):
    with running_server("--device", "cpu", "--gazetteer", str(street_gazetteer)) as running:
        yield running
