"""Times libpostal's parser inside this process."""

import ctypes
import time
from collections.abc import Sequence
from pathlib import Path


class _Options(ctypes.Structure):
    _fields_ = (("language", ctypes.c_char_p), ("country", ctypes.c_char_p))


class Libpostal:
    def __init__(self, library: Path, data: Path) -> None:
        """Raises OSError if either cannot be loaded."""
        postal = ctypes.CDLL(str(library.resolve()))
        for set_up in (postal.libpostal_setup_datadir, postal.libpostal_setup_parser_datadir):
            set_up.restype = ctypes.c_bool
            if not set_up(bytes(data)):
                raise OSError(f"libpostal cannot load its data from {data}")
        self._parse = postal.libpostal_parse_address
        self._parse.argtypes, self._parse.restype = (ctypes.c_char_p, _Options), ctypes.c_void_p
        self._free = postal.libpostal_address_parser_response_destroy
        self._free.argtypes, self._free.restype = (ctypes.c_void_p,), None

    def cpu_seconds(self, texts: Sequence[str]) -> float:
        """Its answers are freed unread, so it pays for no Python objects."""
        encoded, options = [text.encode() for text in texts], _Options()
        start = time.process_time()
        for text in encoded:
            self._free(self._parse(text, options))
        return time.process_time() - start
