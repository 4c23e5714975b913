"""Fetches the official source files of some countries, resuming where an earlier try stopped."""

import hashlib
import zipfile
from collections.abc import Sequence
from email.utils import formatdate
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import httpx
from rich.console import Console
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from resolver.errors import GazetteerError
from resolver.progress import report
from resolver.sectors import FULL_CODE_COUNTRIES
from resolver.sources.files import UNREADABLE

_TIMEOUT_SECONDS = 60
_UNFINISHED = ".part"
# Ranges count the bytes as they are stored.
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "waypost"}


class _Wanted(NamedTuple):
    """GeoNames publishes no checksums, but its zip files carry their own."""

    base_url: str
    name: str
    sha256: str | None = None

    @property
    def url(self) -> str:
        return f"{self.base_url.rstrip('/')}/{self.name}"

    def is_whole(self, path: Path) -> bool:
        if self.sha256:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        except UNREADABLE:
            return False


def download_sources(countries: Sequence[str], folder: Path, wof_url: str, geonames_url: str) -> list[Path]:
    """The countries' Who's On First files, and GeoNames' full postcodes where it has them. Takes ISO codes."""
    codes = list(dict.fromkeys(country.upper() for country in countries))
    with httpx.Client(follow_redirects=True, timeout=_TIMEOUT_SECONDS, headers=_HEADERS) as client:
        checksums = _inventory(client, wof_url)
        files = [file for code in codes for file in _wof_files(code, checksums, wof_url)]
        files += [_Wanted(geonames_url, f"{code}_full.csv.zip") for code in codes if code in FULL_CODE_COUNTRIES]
        for file in files:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                _fetch(client, file, folder / file.name)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise GazetteerError(f"{_failure(file.url, error)} Run the command again to resume.") from error
            except OSError as error:
                raise GazetteerError(f"Cannot write {folder / file.name}: {error.strerror}.") from error
    return [folder / file.name for file in files]


def _failure(url: str, error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"Cannot download {url}: the server answered {error.response.status_code}."
    return f"Cannot download {url}: {str(error).rstrip('.') or type(error).__name__}."


def _inventory(client: httpx.Client, wof_url: str) -> dict[str, str]:
    """Each file's checksum, by name."""
    url = _Wanted(wof_url, "inventory.json").url
    try:
        entries = client.get(url).raise_for_status().json()
        return {entry["name_compressed"]: entry["sha256_compressed"].lower() for entry in entries}
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise GazetteerError(_failure(url, error)) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise GazetteerError(f"{url} is not an inventory of Who's On First files with their checksums.") from error


def _wof_files(country: str, checksums: dict[str, str], wof_url: str) -> list[_Wanted]:
    places, postcodes = (f"whosonfirst-data-{kind}-{country.lower()}-latest.db.bz2" for kind in ("admin", "postalcode"))
    if places not in checksums:
        raise GazetteerError(f"Who's On First lists no {places}. Give two-letter ISO codes, such as fr,de,gb.")
    if postcodes not in checksums:
        report(f"Who's On First has no postcodes for {country}")
    return [_Wanted(wof_url, name, checksums[name]) for name in (places, postcodes) if name in checksums]


def _fetch(client: httpx.Client, file: _Wanted, path: Path) -> None:
    """An earlier download stays until its successor is whole."""
    has_whole = path.exists() and file.is_whole(path)
    since = {"If-Modified-Since": formatdate(path.stat().st_mtime, usegmt=True)} if has_whole else {}
    part = path.with_name(path.name + _UNFINISHED)
    was_begun = part.exists()
    if (has_whole and file.sha256) or not _transfer(client, file, part, since):
        report(f"{path} is up to date")
        return
    if file.is_whole(part):
        part.replace(path)
        report(f"saved {path}")
        return
    part.unlink()
    if not was_begun:
        raise GazetteerError(f"{file.url} does not match its checksum, so it was not kept. Try again later.")
    report(f"{file.name} has changed since its download began")
    _fetch(client, file, path)


def _transfer(client: httpx.Client, file: _Wanted, part: Path, conditions: dict[str, str]) -> bool:
    """Adds what `part` lacks. False if the conditions say that there is nothing new."""
    held = part.stat().st_size if part.exists() else 0
    with client.stream("GET", file.url, headers=conditions | ({"Range": f"bytes={held}-"} if held else {})) as response:
        if response.status_code == HTTPStatus.NOT_MODIFIED:
            return False
        if held and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        response.raise_for_status()
        # A server may ignore the range and send everything.
        held *= response.status_code == HTTPStatus.PARTIAL_CONTENT
        report(f"resuming {file.name} at byte {held:,}" if held else f"downloading {file.name}")
        length = response.headers.get("Content-Length")
        columns = *Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn()
        with part.open("ab" if held else "wb") as out, Progress(*columns, console=Console(stderr=True)) as progress:
            task = progress.add_task("", total=held + int(length) if length else None, completed=held)
            for chunk in response.iter_bytes():
                progress.advance(task, out.write(chunk))
    return True
