"""Prints figures as Markdown tables."""

from collections.abc import Iterable, Sequence
from typing import Any

_SHOWN_LOCALES = 25


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (header, rule, *rows))


def summary_tables(summary: dict[str, Any]) -> str:
    overall = [(name, value) for name, value in summary.items() if not isinstance(value, dict)]
    overall += [(f"resolved {name}", value) for name, value in (summary.get("resolved") or {}).items()]
    largest = sorted(summary["locales"].items(), key=lambda item: -item[1]["rows"])[:_SHOWN_LOCALES]
    tables = [table(["measure", "figure"], [row for row in overall if row[1] is not None])]
    for title, entries in (("tag", list(summary["tags"].items())), ("locale", largest)):
        if entries:
            tables.append(table([title, *entries[0][1]], [(name, *figures.values()) for name, figures in entries]))
    return "\n\n".join(tables)
