"""Tells the user, on standard error, how a run is going and how it went."""

import sys
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from service.files.results import Task
from service.files.table import Result
from service.terminal.escaping import visible

_SECONDS_BETWEEN_LINES = 30
_CONFIDENCE_BOUNDS = (0.5, 0.9)
_BANDS = ("under 0.5", "0.5 to 0.9", "0.9 or more")
_COMMONEST_REASONS = 5
_NUMBER_WIDTH = 13


def note(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


@contextmanager
def progress(total: int | None, may_draw: bool) -> Iterator[Callable[[int], None]]:
    """A function that takes the rows done so far. It draws a bar on a terminal, and writes rare lines to a log."""
    if not sys.stderr.isatty():
        yield _lines(total)
    elif not may_draw:
        yield lambda _: None
    else:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

        columns = BarColumn(), MofNCompleteColumn(), "rows", TimeRemainingColumn() if total else TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            rows = bar.add_task("", total=total)
            yield lambda done: bar.update(rows, completed=done)


def _lines(total: int | None) -> Callable[[int], None]:
    reported = time.monotonic()

    def report(done: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            note(f"{done:,} of {total:,} rows" if total else f"{done:,} rows")
            reported = time.monotonic()

    return report


class Summary:
    """Counts rows by confidence and layer, or for a parse, by confidence alone."""

    def __init__(self, task: Task) -> None:
        self._confidence, self._error = task.names.index("confidence"), task.names.index("error")
        self._layer = task.names.index("layer") if "layer" in task.names else None
        self._found: Counter[tuple[str, int]] = Counter()
        self._reasons: Counter[str] = Counter()
        self._start = time.monotonic()
        self.rows = 0
        self.resumed_rows = 0

    def add(self, results: Sequence[Result], is_resumed: bool) -> None:
        self.rows += len(results)
        self.resumed_rows += len(results) * is_resumed
        for result in results:
            if reason := result[self._error]:
                # What follows a colon is particular to the row.
                self._reasons[reason.partition(":")[0].removesuffix(".")] += 1
            elif (confidence := result[self._confidence]) is not None:
                layer = "parsed" if self._layer is None else result[self._layer]
                self._found[layer, bisect_right(_CONFIDENCE_BOUNDS, confidence)] += 1

    def lines(self) -> Iterator[str]:
        found, failed = self._found.total(), self._reasons.total()
        resumed = f", {self.resumed_rows:,} of them from the interrupted run" if self.resumed_rows else ""
        rows = f"{found + failed:,} row{'s' * (found + failed != 1)}"
        yield f"{rows} in {time.monotonic() - self._start:.1f} s{resumed}: {found:,} answered, {failed:,} not."
        bands = range(len(_BANDS))[::-1]
        counts = {layer: [self._found[layer, band] for band in bands] for layer, _ in self._found}
        if counts:
            yield _table_line("confidence:", [_BANDS[band] for band in bands])
        for layer, own in sorted(counts.items(), key=lambda pair: -sum(pair[1])):
            yield _table_line(layer, [f"{count:,}" for count in own])
        for reason, count in self._reasons.most_common(_COMMONEST_REASONS):
            yield f"  {reason}: {count:,}"


def _table_line(name: str, cells: Sequence[str]) -> str:
    return f"  {name:<{_NUMBER_WIDTH}}" + "".join(cell.rjust(_NUMBER_WIDTH) for cell in cells)
