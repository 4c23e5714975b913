"""Tells the user how a long gazetteer job is going."""

import sys


def report(stage: str) -> None:
    print(f"Gazetteer: {stage}", file=sys.stderr, flush=True)
