"""The entry point of `waypost-train`. It is installed even without the `train` extra, so it imports that late."""

import gc
import sys

from model_store.bundle import BundleError
from resolver.errors import GazetteerError
from train.errors import TrainingError

# Rows come by the hundred thousand and hold no cycles.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    try:
        from train.commands import app
    except ModuleNotFoundError as error:
        sys.exit(f"waypost-train needs {error.name}. Install Waypost with its `train` extra: pip install '.[train]'")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app()
    except (TrainingError, BundleError, GazetteerError, OSError) as error:
        sys.exit(str(error))
