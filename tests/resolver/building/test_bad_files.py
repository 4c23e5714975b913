"""A bad source or gazetteer gets a message that names it, and nothing is lost."""

import re
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from resolver.build import build_gazetteer
from resolver.errors import GazetteerError
from resolver.resolve import Resolver
from resolver.store.reindexing import reindex
from tests.resolver.building import wof_files as wof
from tests.resolver.building.asking import contents
from tests.resolver.building.geonames_files import POSTCODES, postal_table, write_geonames, write_zip
from tests.resolver.building.test_wof_import import FORMS

DAMAGE = {
    "empty": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "wrong kind": lambda data: b"<html>Not found</html>",
}


def execute(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def refused(tmp_path, pack):
    """Checks that a build fails over a file, and leaves the earlier gazetteer and nothing else."""

    def check(culprit, **sources):
        out = tmp_path / "out" / "gazetteer.sqlite"
        out.parent.mkdir()
        out.write_bytes(b"earlier")
        with pytest.raises(GazetteerError, match=re.escape(str(culprit))):
            build_gazetteer(out, pack=pack, **sources)
        assert [path.read_bytes() for path in out.parent.iterdir()] == [b"earlier"]

    return check


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("form", ["db", "db.bz2", "tar", "bztar", "xztar", "zip"])
def test_a_bad_wof_file(refused, tmp_path, form, damage):
    path = FORMS[form](tmp_path)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    refused(path, wof=[path])


def test_a_tar_cut_between_two_records(refused, tmp_path):
    path = wof.write_archive(tmp_path, "tar")
    with tarfile.open(path) as archive:
        last = archive.getmembers()[-1].offset
    path.write_bytes(path.read_bytes()[:last])
    refused(path, wof=[path])


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_record_in_a_repository(refused, tmp_path, damage):
    path = next(wof.write_repository(tmp_path / "repository").rglob(f"{wof.GHENT}.geojson"))
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    refused(path, wof=[tmp_path / "repository"])


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["cities500.zip", "allCountries.zip", "GB_full.csv.zip"])
def test_a_bad_geonames_file(refused, tmp_path, name, damage):
    path = write_geonames(tmp_path / "geonames") / name
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    refused(path, geonames=path.parent)


def test_a_geonames_file_in_another_layout(refused, tmp_path):
    path = write_geonames(tmp_path / "geonames") / "allCountries.zip"
    write_zip(path, "2988507\tParis\tParis\n")
    refused(path, geonames=path.parent)


def test_a_plain_geonames_file_cut_inside_a_number(refused, tmp_path):
    path = write_geonames(tmp_path / "geonames", postcodes=[]) / "BE.txt"
    path.write_text(postal_table(POSTCODES[:2]).removesuffix("6\t\n"), encoding="utf-8")
    refused(path, geonames=path.parent)


def test_another_programs_database(refused, tmp_path):
    execute(tmp_path / "notes.db", "CREATE TABLE notes (text)")
    refused(tmp_path / "notes.db", wof=[tmp_path / "notes.db"])


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("kind", ["wof", "geonames"])
def test_an_empty_or_missing_folder(refused, tmp_path, kind, exists):
    folder = tmp_path / "source"
    if exists:
        folder.mkdir()
    refused(folder, **{kind: [folder] if kind == "wof" else folder})


def test_a_source_is_not_overwritten(tmp_path):
    source = wof.write_database(tmp_path / "be.db")
    with pytest.raises(GazetteerError, match="is a source"):
        build_gazetteer(source, [source])


@pytest.mark.parametrize(
    ("damage", "cause"), [("empty", "is empty"), ("halved", "truncated"), ("wrong kind", "not an SQLite file")]
)
def test_a_bad_gazetteer_names_the_cause(belgian_file, tmp_path, damage, cause):
    path = tmp_path / "bad.sqlite"
    with pytest.raises(GazetteerError, match=r"bad\.sqlite does not exist"):
        Resolver(path)
    path.write_bytes(DAMAGE[damage](belgian_file.read_bytes()))
    with pytest.raises(GazetteerError, match=rf"bad\.sqlite.*{cause}"):
        Resolver(path)


@pytest.mark.parametrize("form", ["db", "go db", "db.bz2"])
def test_an_official_file_opened_as_a_gazetteer_gets_the_build_command(tmp_path, form):
    path = FORMS[form](tmp_path)
    with pytest.raises(GazetteerError, match=re.escape(f"waypost gazetteer build --wof {path} --out")):
        Resolver(path)


def test_a_later_format_asks_for_an_upgrade(belgian_file, tmp_path):
    path = shutil.copy(belgian_file, tmp_path / "later.sqlite")
    execute(path, "UPDATE waypost_versions SET format = 99")
    with pytest.raises(GazetteerError, match=r"format version 99.*Upgrade"):
        Resolver(path)


def test_another_releases_search_tables_are_renewed_from_the_files_own_places(belgian_file, tmp_path):
    path = shutil.copy(belgian_file, tmp_path / "earlier.sqlite")
    execute(
        path,
        """UPDATE waypost_versions SET keys = 0; UPDATE name_keys SET key = upper(key); DROP TABLE key_groups;
           DELETE FROM box_blocks; UPDATE postcodes SET key = key || '!'""",
    )
    with pytest.raises(GazetteerError, match="waypost gazetteer reindex"):
        Resolver(path)
    reindex(path)
    assert contents(path) == contents(belgian_file)
