"""The embedded gazetteer's promises, on a small pack."""

import re
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from filelock import FileLock

from resolver import embedded, packed
from resolver.errors import GazetteerError
from resolver.pack import pack_embedded
from resolver.records import LOCALITY, Name, Place
from resolver.resolve import Resolver
from tests.resolver.building.asking import ask, rows
from tests.resolver.building.geonames_files import write_geonames

SHIPPED = embedded.PACK_FOLDER


@pytest.fixture
def cache(tmp_path, pack, monkeypatch):
    monkeypatch.setattr(embedded, "PACK_FOLDER", shutil.copytree(pack, tmp_path / "pack"))
    monkeypatch.setenv("WAYPOST_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start_unpacking(folder, out):
    return subprocess.Popen([sys.executable, "-m", "resolver.unpack", folder, out], stderr=subprocess.PIPE, text=True)


def wait_for(words, process):
    assert any(words in line for line in process.stderr)


def test_it_unpacks_once_with_progress_under_its_checksum(cache, capfd):
    path = embedded.embedded_gazetteer()
    assert path.parent == cache
    assert re.fullmatch(r"gazetteer-[0-9a-f]{16}\.sqlite", path.name)
    assert "writing places" in capfd.readouterr().err
    assert embedded.embedded_gazetteer() == path
    assert capfd.readouterr().err == ""
    with closing(Resolver(path)) as resolver:
        [full] = ask(resolver, postcode="sw1a2aa")
    assert (full.name, full.lat, full.lon, full.locality) == ("SW1A 2AA", 51.5035, -0.1277, "London")
    assert full.uncertainty_m < 1000


def test_of_two_processes_that_start_together_one_unpacks(pack, tmp_path):
    out = tmp_path / "gazetteer-test.sqlite"
    with FileLock(tmp_path / "unpack.lock"):
        both = [start_unpacking(pack, out) for _ in range(2)]
        for process in both:
            wait_for("waiting", process)
    logs = [process.communicate()[1] for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert sum("unpacked" in log for log in logs) == 1
    assert rows(out, "PRAGMA integrity_check") == [("ok",)]


def test_a_killed_process_leaves_no_gazetteer_and_the_next_tidies_up(pack, tmp_path):
    out = tmp_path / "gazetteer-test.sqlite"
    with start_unpacking(SHIPPED, out) as process:
        wait_for("writing places", process)
        process.kill()
    assert not out.exists()
    assert list(tmp_path.glob("*.partial"))
    start_unpacking(pack, out).communicate()
    assert rows(out, "PRAGMA integrity_check") == [("ok",)]
    assert not list(tmp_path.glob("*.partial"))


def test_a_folder_that_cannot_be_written_names_the_setting(cache):
    cache.write_text("A file is in the way.")
    with pytest.raises(GazetteerError, match=r"Cannot write.*WAYPOST_CACHE_DIR"):
        embedded.embedded_gazetteer()


@pytest.mark.parametrize(("name", "is_missing"), [(packed.PLACES_FILE, False), (packed.SECTORS_FILE, True)])
def test_a_missing_or_damaged_pack_is_named(cache, name, is_missing):
    path = embedded.PACK_FOLDER / name
    if is_missing:
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(GazetteerError, match=f"{name} is missing or damaged"):
        embedded.embedded_gazetteer()
    assert not list(cache.glob("gazetteer-*"))


def test_the_pack_keeps_what_the_sources_say(pack):
    places = {place.id: place for place in packed.read_places(pack)}
    assert places[101] == Place(
        101, LOCALITY, "Gent", "BE", 51.05, 3.72, 230_000, 21, 31, names=(Name("Gaunt"),), codes=("GNE",)
    )
    assert Name("Belgien", "de", preferred=True) in places[11].names
    towns = {row.code: places[row.town_id].name for row in packed.read_postcodes(pack)}
    assert towns == {
        "9000": "Gent",
        "9031": "Drongen",
        "4000": "Liège",
        "75001": "Paris",
        "1234": "Paris",
        "SW1A": "London",
    }
    full = [(row.code, row.lat, row.lon) for sector in packed.read_sectors(pack) for row in sector.rows()]
    assert full == [("SW1A 1AA", 51.501, -0.1416), ("SW1A 2AA", 51.5035, -0.1277), ("SW1A 2AB", 51.5031, -0.1281)]


def test_packing_again_gives_the_same_bytes(pack, tmp_path):
    pack_embedded(write_geonames(tmp_path / "geonames"), tmp_path / "data")
    assert all(path.read_bytes() == (tmp_path / "data" / path.name).read_bytes() for path in pack.iterdir())


def test_the_shipped_pack_fits_its_budget():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 26 * 2**20


@pytest.mark.parametrize(("code", "lat", "lon"), [("SW1A 2AA", 51.503, -0.128), ("M5V 3L9", 43.642, -79.386)])
def test_the_shipped_gazetteer_has_full_british_and_canadian_codes(resolver, code, lat, lon):
    best = ask(resolver, postcode=code)[0]
    assert best.name == code
    assert (best.lat, best.lon) == pytest.approx((lat, lon), abs=0.005)
