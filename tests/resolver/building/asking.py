"""Asks a gazetteer without the parser."""

import sqlite3
from contextlib import closing

from model_store.labels import Span
from resolver.query import Query
from resolver.store.schema import metadata, sources


def query(options=None, **parts):
    """A query whose spans are the given parts, in order."""
    spans, start = [], 0
    for tag, text in parts.items():
        spans.append(Span(tag, text, start, start + len(text)))
        start += len(text) + len(", ")
    return Query(", ".join(parts.values()), spans, **(options or {}))


def ask(resolver, options=None, **parts):
    return resolver.resolve([query(options, **parts)])[0]


def rows(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


def contents(path):
    """Every table but the one that names the source files."""
    return {name: rows(path, f"SELECT * FROM {name}") for name in metadata.tables if name != sources.name}
