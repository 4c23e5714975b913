"""Reads the features in Who's On First's SQLite distributions and GeoJSON repositories, packed or not."""

import bz2
import os
import re
import sqlite3
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import Any

import orjson
from sqlalchemy import select

from resolver.errors import GazetteerError
from resolver.sources.files import UNREADABLE
from resolver.store.opening import SQLITE_HEADER, connect_read_only
from resolver.store.schema import geojson, to_sql

Feature = dict[str, Any]
ALTERNATE = "alternate geometry"

# Where a feature was found, and its text; None for an alternate geometry.
_Bodies = Iterator[tuple[str, bytes | str | None]]
_BUNDLE = re.compile(r"\w*-data-.*\.(db|tar|tgz|zip)(\.(bz2|gz|xz))?")
_CHUNK_BYTES = 1 << 20
# Both variants of the schema have these, and every other table derives from the body.
_BODIES = to_sql(select(*geojson.c["id", "is_alt", "body"]))
_KINDS = "a .db or .db.bz2 file, or a GeoJSON repository as a folder, tar or zip"


def read_features(path: Path, scratch: Path, skipped: Counter[str]) -> Iterator[Feature]:
    """Every feature but the alternate geometries. A .db.bz2 is unpacked in the folder `scratch` while it is read."""
    for where, body in _bodies(path, scratch):
        if body is None:
            skipped[ALTERNATE] += 1
        else:
            yield _feature(body, where)


def _feature(body: bytes | str, where: str) -> Feature:
    try:
        feature = orjson.loads(body.removeprefix(b"\xef\xbb\xbf") if isinstance(body, bytes) else body)
    except orjson.JSONDecodeError as error:
        raise GazetteerError(f"{where} is empty, truncated or not JSON: {error}.") from error
    return feature if isinstance(feature, dict) else {}


def _bodies(path: Path, scratch: Path) -> _Bodies:
    try:
        yield from _by_kind(path, scratch)
    except (*UNREADABLE, tarfile.TarError, sqlite3.Error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise GazetteerError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
        raise GazetteerError(f"{path} is truncated, damaged or not Who's On First data: {error}.") from error


def _by_kind(path: Path, scratch: Path) -> _Bodies:
    if path.is_dir():
        return _in_folder(path, scratch)
    with path.open("rb") as file:
        header = file.read(len(SQLITE_HEADER))
    if not header:
        raise GazetteerError(f"{path} is empty.")
    if header == SQLITE_HEADER:
        return _in_database(path, path)
    if header.startswith(b"BZh"):
        with bz2.open(path) as packed:
            if packed.read(len(SQLITE_HEADER)) == SQLITE_HEADER:
                return _in_packed_database(path, scratch)
    if header.startswith(b"PK"):
        return _in_zip(path)
    if _is_feature(path.name):
        return iter([(str(path), path.read_bytes())])
    if not tarfile.is_tarfile(path):
        raise GazetteerError(f"{path} is truncated, or not Who's On First data: expected {_KINDS}.")
    return _in_tar(path)


def _is_feature(name: str) -> bool:
    """Hidden files are macOS's notes on the real ones."""
    return name.endswith(".geojson") and not PurePosixPath(name).name.startswith(".")


def _is_alternate(name: str) -> bool:
    return "-alt-" in PurePosixPath(name).name


def _raise(error: OSError) -> None:
    raise error


def _in_folder(folder: Path, scratch: Path) -> _Bodies:
    """A repository, or a folder of downloads."""
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if _is_feature(name):
                yield str(path), None if _is_alternate(name) else path.read_bytes()
            elif _BUNDLE.fullmatch(name):
                yield from _bodies(path, scratch)


def _in_zip(path: Path) -> _Bodies:
    with zipfile.ZipFile(path) as archive:
        for name in filter(_is_feature, archive.namelist()):
            yield f"{name} in {path}", None if _is_alternate(name) else archive.read(name)


def _in_tar(path: Path) -> _Bodies:
    with tarfile.open(path) as archive:
        while member := archive.next():
            # The archive would remember millions of members.
            archive.members.clear()  # type: ignore[attr-defined]
            if member.isfile() and _is_feature(member.name) and (file := archive.extractfile(member)):
                yield f"{member.name} in {path}", None if _is_alternate(member.name) else file.read()
        # tarfile takes a missing or broken header for the end. The true end is all zeros.
        rest = archive.fileobj
        assert rest is not None
        if rest.tell() != archive.offset + tarfile.BLOCKSIZE or any(rest.read(_CHUNK_BYTES)):
            raise tarfile.ReadError("the archive breaks off")


def _in_packed_database(path: Path, scratch: Path) -> _Bodies:
    unpacked = scratch / "source.db"
    with bz2.open(path) as packed, unpacked.open("wb") as file:
        file.writelines(iter(lambda: packed.read(_CHUNK_BYTES), b""))
    yield from _in_database(unpacked, path)
    unpacked.unlink()


def _in_database(path: Path, shown_as: Path) -> _Bodies:
    with closing(connect_read_only(path)) as database:
        for record_id, is_alternate, body in database.execute(_BODIES):
            yield f"Record {record_id} in {shown_as}", None if is_alternate in (1, "1", "true") else body or ""
