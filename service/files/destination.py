"""Where the output goes: to a stream, or to a file that appears only once it is whole."""

import gzip
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from service.errors import InvalidRequest
from service.files.formats import is_gzip_name
from service.files.journal import Journal
from service.terminal.escaping import visible_lines

_RESUME_SUFFIX = ".resume"
_JOURNAL, _UNFINISHED, _LOCK = "journal", "unfinished", "lock"
_OWNER_ONLY = 0o700
_GZIP_LEVEL = 6


def check_apart(source: IO[bytes], output: Path | None) -> None:
    with suppress(FileNotFoundError):
        written = output.stat() if output else os.fstat(sys.stdout.fileno())
        if source.seekable() and written.st_size and os.path.samestat(os.fstat(source.fileno()), written):
            raise InvalidRequest("The output is the input file. Give --output another name.")


def resume_folder(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(output.name + _RESUME_SUFFIX)


@contextmanager
def destination(output: Path | None, settings: bytes) -> Iterator[tuple[IO[bytes], Journal]]:
    """Only a regular file's journal keeps anything."""
    with ExitStack() as stack:
        out: Any
        if output is None:
            out, journal = _Stream(sys.stdout.buffer), Journal(None, settings)
        elif output.exists() and not output.is_file():
            out, journal = _Stream(stack.enter_context(output.open("wb"))), Journal(None, settings)
        else:
            out, journal = stack.enter_context(_replacing(output.resolve(), settings))
        if output and is_gzip_name(output):
            out = _Stream(stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, out, mtime=0)))
        yield out, journal


@contextmanager
def _replacing(output: Path, settings: bytes) -> Iterator[tuple[Any, Journal]]:
    if output.exists():
        # Renaming would get round a file's being read-only.
        output.open("ab").close()
    with _own_folder(resume_folder(output)) as folder:
        journal_path, unfinished = folder / _JOURNAL, folder / _UNFINISHED
        try:
            with journal_path.open("a+b") as journal, unfinished.open("wb") as out:
                yield out, Journal(journal, settings)
                out.flush()
                os.fsync(out.fileno())
            if output.exists():
                shutil.copymode(output, unfinished)
            unfinished.replace(output)
            journal_path.unlink()
        finally:
            unfinished.unlink(missing_ok=True)
            if journal_path.exists() and not journal_path.stat().st_size:
                journal_path.unlink()


@contextmanager
def _own_folder(folder: Path) -> Iterator[Path]:
    """Private and locked, since it holds addresses. It goes once it is empty."""
    with suppress(FileExistsError):
        folder.mkdir(_OWNER_ONLY)
    is_ours = not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
    if folder.is_symlink() or not is_ours or not folder.is_dir() or _has_other_files(folder):
        raise InvalidRequest(f"{folder} is in the way. Move it, or give --output another name.")
    folder.chmod(_OWNER_ONLY)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InvalidRequest(f"Another run is writing {folder.with_suffix('')}.") from None
    try:
        with lock:
            yield folder
    finally:
        with suppress(OSError):
            (folder / _LOCK).unlink(missing_ok=True)
            folder.rmdir()


def _has_other_files(folder: Path) -> bool:
    return any(path.name not in (_JOURNAL, _UNFINISHED, _LOCK) for path in folder.iterdir())


class _Stream(io.RawIOBase):
    """Admits that it cannot seek, which a gzip file or a device may not. Writers hand it whole characters."""

    def __init__(self, out: Any) -> None:
        self._out = out
        self._is_terminal = out.isatty()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._out.write(visible_lines(bytes(data).decode(errors="replace")).encode() if self._is_terminal else data)
        if not isinstance(self._out, gzip.GzipFile):
            self._out.flush()
        return len(data)
