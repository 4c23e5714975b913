"""Writes a file or a folder so that it appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from model_store.bundle import FILES, MANIFEST
from train.errors import TrainingError


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which replaces `path` when the block ends without an error."""
    scratch = path.absolute().with_name(f".{path.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed process left
    scratch.mkdir(parents=True)
    try:
        yield scratch / "new"
        if path.is_dir():
            path.rename(scratch / "old")
        (scratch / "new").replace(path)
    finally:
        shutil.rmtree(scratch)


def check_replaceable(bundle: Path) -> None:
    """A bundle replaces its folder whole, so the folder must hold nothing else."""
    if bundle.exists() and not (bundle.is_dir() and {path.name for path in bundle.iterdir()} <= {MANIFEST, *FILES}):
        raise TrainingError(f"{bundle} holds something other than a model bundle. Name a new folder.")
