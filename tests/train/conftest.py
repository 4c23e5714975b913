import subprocess
import sys

import pytest

from resolver.records import COUNTRY, LOCALITY, REGION, Place, Postcode
from train.corpus.atlas import Atlas


@pytest.fixture(scope="session")
def atlas():
    """A few real places in three countries."""
    places = [
        Place(1, COUNTRY, "United States", "US", 39, -98, codes=("US", "USA")),
        Place(2, COUNTRY, "Germany", "DE", 51, 10, codes=("DE", "DEU")),
        Place(3, COUNTRY, "France", "FR", 46, 2, codes=("FR", "FRA")),
        Place(4, REGION, "Vermont", "US", 44, -72.7, codes=("VT",)),
        Place(5, LOCALITY, "Burlington", "US", 44.48, -73.21, 44_000, region_id=4),
        Place(6, LOCALITY, "Montpelier", "US", 44.26, -72.58, 8_000, region_id=4),
        Place(7, LOCALITY, "Dresden", "DE", 51.05, 13.74, 560_000),
        Place(8, LOCALITY, "Nantes", "FR", 47.22, -1.55, 320_000),
    ]
    codes = {5: "05401", 6: "05602", 7: "01069", 8: "44000"}
    towns = [place for place in places if place.id in codes]
    return Atlas(places, [Postcode(t.country, codes[t.id], t.name, t.lat, t.lon, town_id=t.id) for t in towns])


@pytest.fixture(scope="session")
def waypost_train():
    def run(*arguments, status=0):
        command = [sys.executable, "-c", "from train.cli import main; main()", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def tiny_run(waypost_train, tmp_path_factory):
    """The folder of a run that the documented command made, with no data but the package's own."""
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    waypost_train("--threads", 1, "all", folder, "--config", "tiny")
    return folder
