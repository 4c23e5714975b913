"""The gazetteer that ships inside the package, and its unpacked copy in the user's cache folder."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from resolver.cache import cache_folder
from resolver.errors import GazetteerError
from resolver.records import Place, Postcode
from resolver.store.schema import VERSIONS

PACK_FOLDER = Path(__file__).parent / "data"

_CHECKSUM_DIGITS = 16


def embedded_gazetteer(pack: Path | None = None) -> Path:
    """The unpacked gazetteer. The first call unpacks it in a child process, which takes its memory with it."""
    cache, pack = cache_folder(), pack or PACK_FOLDER
    path = cache / f"gazetteer-{_checksum(pack)}.sqlite"
    # Unlike Path.exists, this is also quiet about a folder that we may not enter, which the child explains.
    if not os.path.exists(path):  # noqa: PTH110
        command = [sys.executable, "-P", "-m", "resolver.unpack", str(pack), str(path)]
        # SQLite sorts in temporary files, and a container may have no other folder to write to.
        environment = {"SQLITE_TMPDIR": str(cache), **os.environ}
        child = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, env=environment)
        if child.returncode:
            stopped = f"Unpacking the gazetteer stopped with status {child.returncode}. Start again to retry."
            raise GazetteerError(child.stdout.strip() or stopped)
    return path


def read_places() -> Iterator[Place]:
    """The embedded countries, regions, counties and towns."""
    from resolver import packed

    return packed.read_places(PACK_FOLDER)


def read_postcodes() -> Iterator[Postcode]:
    """The embedded postcode rows, without the full British and Canadian codes."""
    from resolver import packed

    return packed.read_postcodes(PACK_FOLDER)


def _checksum(folder: Path) -> str:
    """Covers all that decides the unpacked file's contents."""
    checksum = hashlib.sha256(repr(VERSIONS).encode())
    for path in sorted(folder.glob("*.parquet")):
        try:
            with path.open("rb") as file:
                checksum.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise GazetteerError(f"Cannot read the packed gazetteer {path}: {error.strerror}.") from error
    return checksum.hexdigest()[:_CHECKSUM_DIGITS]
