"""Tells the user how a long gazetteer job is going, in lines that also suit a log."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 5
_ITEMS_BETWEEN_LOOKS = 1000


def report(stage: str) -> None:
    print(f"Gazetteer: {stage}", file=sys.stderr, flush=True)


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, count in sorted(skipped.items()):
        report(f"skipped {count:,}: {reason}")


def counted(items: Iterable[Item], stage: str) -> Iterator[Item]:
    """The items. Reports the stage, and then every few seconds how many have passed."""
    report(stage)
    reported = time.monotonic()
    for count, item in enumerate(items, 1):
        if not count % _ITEMS_BETWEEN_LOOKS and time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            report(f"{stage}: {count:,}")
            reported = time.monotonic()
        yield item
