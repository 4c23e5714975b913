"""Opens the model and the gazetteer. Their libraries are slow to import, so only a command that needs one pays."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from resolver.cache import cache_folder
from service.errors import StartupError

if TYPE_CHECKING:
    from resolver.resolve import Resolver
    from service.parser.parser import Parser

DeviceName = Literal["auto", "cpu", "cuda"]

# Imports and batches make tens of thousands of objects and few cycles. At Python's default of 700, each is scanned.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def import_libraries() -> None:
    """All that the loaders below import, for a process whose children will call them. Raises `StartupError`."""
    _import_parser()
    import_module("resolver.resolve")


def load_parser(model: Path | None, device: DeviceName) -> "Parser":
    """Raises `StartupError`."""
    _import_parser()
    from model_store.bundle import BundleError
    from service.parser.parser import Parser
    from service.parser.session import DeviceError

    try:
        return Parser.load(model, device)
    except (BundleError, DeviceError) as error:
        raise StartupError(str(error)) from error


def load_resolver(gazetteer: Path | None) -> "Resolver":
    """Raises `GazetteerError`. The embedded gazetteer is unpacked the first time."""
    from resolver.embedded import embedded_gazetteer
    from resolver.resolve import Resolver

    return Resolver(gazetteer or embedded_gazetteer())


def _import_parser() -> None:
    cache = cache_folder()
    # Numba reads this on import. Without it, compiled code goes beside the source, which may be read-only.
    os.environ["NUMBA_CACHE_DIR"] = os.environ.get("NUMBA_CACHE_DIR") or str(cache / "numba")
    try:
        import_module("service.parser.parser")
    except RuntimeError as error:
        if "cannot cache function" not in str(error):
            raise
        raise StartupError(f"Cannot write to {cache}. Set WAYPOST_CACHE_DIR to a writable folder.") from error
