"""Logging that keeps addresses out of the log."""

import logging
import traceback
from types import TracebackType

_ExceptionInfo = tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]


class PrivateFormatter(logging.Formatter):
    """Shows an exception's type and where it was raised, but not its message, which may quote an address."""

    def formatException(self, ei: _ExceptionInfo) -> str:
        kind, _, trace = ei
        frames = "".join(traceback.format_tb(trace))
        return f"Traceback (most recent call last):\n{frames}{kind.__name__ if kind else None} (message withheld)"


def configure_logging() -> None:
    """Sends every library's log through one formatter, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter("%(levelname)s: %(message)s"))
    logging.basicConfig(handlers=[handler], force=True)
    for name in ("waypost", "uvicorn"):
        logging.getLogger(name).setLevel(logging.INFO)
