"""Keeps the answers of an unfinished run, so that the next need not ask again.

Each line is one batch's answers behind a checksum of the settings, the questions and those answers. So a line is used
only for the very same work, and the first that is stale or damaged ends the journal.
"""

from hashlib import blake2b
from typing import IO

_CHECKSUM_BYTES = 16


class Journal:
    def __init__(self, file: IO[bytes] | None, settings: bytes) -> None:
        """The file must be open for appending. Without one, nothing is kept."""
        self._file = file
        self._settings = settings
        self._is_replaying = True
        self.dropped_any = False
        if file:
            file.seek(0)

    def replay(self, questions: bytes) -> bytes | None:
        """Batches must be asked for in order."""
        if not self._file or not self._is_replaying:
            return None
        start, line = self._file.tell(), self._file.readline()
        answers = line.partition(b" ")[2].removesuffix(b"\n")
        if line == self._line(questions, answers):
            return answers
        self._is_replaying, self.dropped_any = False, line.endswith(b"\n")
        self._file.truncate(start)
        return None

    def record(self, questions: bytes, answers: bytes) -> None:
        if self._file:
            self._file.write(self._line(questions, answers))
            self._file.flush()

    def _line(self, questions: bytes, answers: bytes) -> bytes:
        checksum = blake2b(b"\n".join((self._settings, questions, answers)), digest_size=_CHECKSUM_BYTES)
        return b"%b %b\n" % (checksum.hexdigest().encode(), answers)
