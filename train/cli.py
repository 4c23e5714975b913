"""The entry point of `waypost-train`. It is installed even without the `train` extra, so it imports that late."""

import sys

from model_store.bundle import BundleError
from resolver.errors import GazetteerError
from train.errors import TrainingError


def main() -> None:
    try:
        from train.commands import app
    except ModuleNotFoundError as error:
        sys.exit(f"waypost-train needs {error.name}. Install Waypost with its `train` extra: pip install '.[train]'")
    try:
        app()
    except (TrainingError, BundleError, GazetteerError, OSError) as error:
        sys.exit(str(error))
