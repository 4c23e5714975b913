"""Downloads from a real local server."""

import hashlib
import json
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from resolver.download import download_sources
from resolver.errors import GazetteerError
from tests.resolver.building.geonames_files import write_geonames
from tests.resolver.building.wof_files import compressed, write_database
from tests.server import WAYPOST

ADMIN, POSTCODES = (f"whosonfirst-data-{kind}-be-latest.db.bz2" for kind in ("admin", "postalcode"))
BRITISH_ADMIN, FULL = "whosonfirst-data-admin-gb-latest.db.bz2", "GB_full.csv.zip"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, name, wanted = self.server, self.path.lstrip("/"), self.headers["Range"]
        host.requests.append((name, wanted))
        data = host.files.get(name)
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and host.takes_ranges else 0
        if data is None or start >= len(data) or self.headers["If-Modified-Since"]:
            self.send_error(404 if data is None else 416 if start else 304)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        self.wfile.write(data[start : host.cut_at.pop(name, None)])

    def log_message(self, *_):
        pass


class Host(HTTPServer):
    def __init__(self, port, files):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{port}"
        self.files, self.requests, self.cut_at, self.takes_ranges = files, [], {}, True
        self.publish()

    def publish(self):
        inventory = [
            {
                "name": name.removesuffix(".bz2"),
                "name_compressed": name,
                "sha256_compressed": hashlib.sha256(data).hexdigest(),
            }
            for name, data in self.files.items()
            if name.endswith(".bz2")
        ]
        self.files["inventory.json"] = json.dumps(inventory).encode()


def listening(files):
    for port in range(8200, 8300):
        with suppress(OSError):
            return Host(port, files)
    raise RuntimeError("no free port")


@pytest.fixture
def host(tmp_path):
    database = compressed(write_database(tmp_path / "be.db")).read_bytes()
    full = (write_geonames(tmp_path / "geonames") / FULL).read_bytes()
    with listening({ADMIN: database, POSTCODES: database, BRITISH_ADMIN: database, FULL: full}) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(host, tmp_path):
    """Downloads, and returns all that the folder then holds."""

    def run(*countries):
        download_sources(countries, tmp_path / "out", host.url, host.url)
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    return run


def test_it_fetches_each_countrys_files_once(host, download):
    expected = {name: host.files[name] for name in (ADMIN, POSTCODES, BRITISH_ADMIN, FULL)}
    assert download("be", "GB", "be") == expected
    host.requests.clear()
    assert download("be", "gb") == expected
    assert [name for name, _ in host.requests] == ["inventory.json", FULL]


@pytest.mark.parametrize("takes_ranges", [True, False])
@pytest.mark.parametrize("name", [BRITISH_ADMIN, FULL])
def test_a_broken_transfer_resumes(host, download, name, takes_ranges):
    host.cut_at[name], host.takes_ranges = 100, takes_ranges
    with pytest.raises(GazetteerError, match=f"{name}.*again to resume"):
        download("gb")
    assert download("gb") == {name: host.files[name] for name in (BRITISH_ADMIN, FULL)}
    assert [wanted for asked, wanted in host.requests if asked == name] == [None, "bytes=100-"]


@pytest.mark.parametrize("size", [50, 500])
def test_a_file_that_changed_meanwhile_starts_again(host, download, size):
    host.cut_at[ADMIN] = 100
    with pytest.raises(GazetteerError):
        download("be")
    host.files[ADMIN] = b"n" * size
    host.publish()
    assert download("be")[ADMIN] == b"n" * size


def test_a_wrong_checksum_keeps_the_earlier_file(host, download, tmp_path):
    earlier = download("be")
    host.files[ADMIN] = b"newer"
    host.publish()
    host.files[ADMIN] = b"wrong"
    with pytest.raises(GazetteerError, match=f"{ADMIN} does not match its checksum"):
        download("be")
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == earlier


@pytest.mark.parametrize(
    ("country", "name", "data", "cause"),
    [
        ("uk", "other", b"", "lists no whosonfirst-data-admin-uk"),
        ("be", "inventory.json", None, "inventory.json: the server answered 404"),
        ("be", "inventory.json", b"<html>", "not an inventory"),
        ("be", ADMIN, None, f"{ADMIN}: the server answered 404"),
        ("gb", FULL, b"<html>", f"{FULL} does not match"),
    ],
)
def test_a_failure_names_its_cause(host, download, country, name, data, cause):
    host.files[name] = data
    with pytest.raises(GazetteerError, match=cause):
        download(country)


def test_the_commands_go_from_download_to_info(host, tmp_path):
    def waypost(*arguments):
        return subprocess.run([WAYPOST, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8")

    done = waypost("gazetteer", "download", "--country", "be, gb", "--wof-url", host.url, "--geonames-url", host.url)
    advice = done.stdout.partition("waypost ")[2].split()
    assert "skipped 3: deprecated" in waypost(*advice, "--no-embedded").stderr
    summary = " ".join(waypost("gazetteer", "info", "gazetteer.sqlite").stdout.split())
    for fact in "Format version 1", "Who's On First", "Royal Mail", "3 locality (whosonfirst)", "3 full postcodes":
        assert fact in summary
    failed = waypost("gazetteer", "build", "--wof", "missing.db", "--out", "gazetteer.sqlite")
    assert (failed.returncode, failed.stderr) == (1, "Error: missing.db does not exist.\n")
