"""The input's bytes, which can be read again from the start even when they come through a pipe."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, cast

from service.errors import InvalidRequest

MAX_LINE_LENGTH = 16 * 1024 * 1024

_GZIP_START = b"\x1f\x8b"
_START_BYTES = 64


class Source:
    """Only the stream that was opened last may be read. A pipe is remembered until `last_pass`."""

    encoding_option = "--encoding"

    def __init__(self, file: IO[bytes], name: str, encoding: str = "utf-8", may_be_gzipped: bool = True) -> None:
        self.name = name
        self.encoding = encoding
        self.is_pipe = not file.seekable() or file.tell() > 0
        self._file = file
        self._remembered = bytearray()
        self._is_last_pass = False
        self._is_gzipped = False
        self._is_gzipped = may_be_gzipped and self.start().startswith(_GZIP_START)

    def start(self) -> bytes:
        with self.reading():
            return self._open().read(_START_BYTES)

    def lines(self) -> Iterator[str]:
        """With their line ends, and with any byte-order mark."""
        try:
            with self.reading(), io.TextIOWrapper(self._open(), self.encoding, newline="") as text:
                for line in iter(partial(text.readline, MAX_LINE_LENGTH), ""):
                    if "\0" in line[:2]:
                        raise UnicodeError
                    if len(line) == MAX_LINE_LENGTH:
                        raise InvalidRequest(f"{self.name} has a line of over {MAX_LINE_LENGTH:,} characters.")
                    yield line
        except UnicodeError:
            raise InvalidRequest(
                f"{self.name} is not {self.encoding.upper()} text. Name its encoding with {self.encoding_option}: "
                "Excel on Windows saves cp1252 or utf-16."
            ) from None

    def whole(self) -> IO[bytes]:
        """For random access. A pipe or a gzipped file is copied to a temporary file that has no name."""
        if self.is_pipe or self._is_gzipped:
            copy = tempfile.TemporaryFile()  # noqa: SIM115
            self.last_pass()
            with self.reading():
                shutil.copyfileobj(self._open(), copy)
            self._file, self.is_pipe, self._is_gzipped = copy, False, False
        self._file.seek(0)
        return self._file

    def last_pass(self) -> None:
        self._is_last_pass = True

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, zlib.error) as error:
            raise InvalidRequest(f"Cannot read {self.name}: {getattr(error, 'strerror', None) or error}.") from None

    def read_at(self, position: int, size: int) -> bytes:
        if not self.is_pipe:
            self._file.seek(position)
        elif position < len(self._remembered):
            return bytes(self._remembered[position : position + size])
        data = self._file.read(size)
        if self.is_pipe and not self._is_last_pass:
            self._remembered += data
        return data

    def _open(self) -> IO[bytes]:
        stream = io.BufferedReader(_Cursor(self))
        return cast(IO[bytes], gzip.GzipFile(fileobj=stream) if self._is_gzipped else stream)


class _Cursor(io.RawIOBase):
    def __init__(self, source: Source) -> None:
        self._source = source
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
