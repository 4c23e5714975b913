"""Derives the search tables from a gazetteer's own places."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Column, MetaData, Table, select
from sqlalchemy.schema import CreateTable, DropTable

from resolver.keys import name_key, spelling_keys, without_area_words, without_qualifier
from resolver.progress import counted, report
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Place
from resolver.store import schema
from resolver.store.box_index import TOWN_BOXES, TOWNS, add_boxes, index_boxes
from resolver.store.near_names import index_near_names
from resolver.store.opening import has_addresses
from resolver.store.schema import (
    CODE,
    OTHER_NAME,
    TRANSLATED_NAME,
    USUAL_NAME,
    concordances,
    name_keys,
    names,
    place_facts,
    spr,
    to_sql,
)
from resolver.store.street_keys import index_streets

_PLACES = schema.PLACES.with_only_columns(
    spr.c.id, schema.ranked_as, spr.c.name, spr.c.country, place_facts.c.population
).order_by(spr.c.id)
_NAMES = select(names.c.id, names.c.name, names.c.privateuse, names.c.language).order_by(names.c.id)
_CODES = schema.CODES.order_by(concordances.c.id)
# Sorting first is much quicker than inserting at random.
_UNSORTED = Table("unsorted_keys", MetaData(), *[Column(c.name, c.type) for c in name_keys.c], prefixes=["TEMPORARY"])
_LONGEST_CODE = 3
_SHORTENERS = {LOCALITY: without_qualifier, COUNTY: without_area_words, REGION: without_area_words}


def write_search_tables(database: sqlite3.Connection) -> None:
    """Makes the search tables afresh, and records the versions that they follow."""
    for table in (*schema.SEARCH_TABLES, schema.versions, _UNSORTED):
        database.execute(to_sql(DropTable(table, if_exists=True)))
        database.execute(to_sql(CreateTable(table)))
    database.executemany(schema.insert_sql(_UNSORTED), _key_rows(database))
    in_order = select(_UNSORTED).order_by(*_UNSORTED.c["key", "minus_population", "id"])
    database.execute(to_sql(name_keys.insert().from_select(name_keys.c.keys(), in_order)))
    database.execute(to_sql(DropTable(_UNSORTED)))
    report("indexing spellings and positions")
    index_near_names(database)
    index_boxes(database)
    format_version = schema.FORMAT_VERSION
    if has_addresses(database):
        index_streets(database)
        format_version = schema.FORMAT_WITH_ADDRESSES
    database.execute(schema.insert_sql(schema.versions), (format_version, *schema.VERSIONS[1:]))


def index_added_towns(database: sqlite3.Connection, towns: Sequence[Place]) -> None:
    """For the few towns that address files add. Much quicker than making the tables afresh."""
    keyed = [(town, _keys(LOCALITY, town.name, [], [])) for town in towns]
    rows = [(key, 0, town.id, town.country, naming) for town, keys in keyed for key, naming in keys.items() if key]
    if rows:
        database.executemany(schema.insert_sql(name_keys), rows)
        database.execute(to_sql(schema.key_groups.delete()))
        index_near_names(database)
        add_boxes(database, TOWNS, TOWN_BOXES.where(spr.c.id <= schema.constant(max(town.id for town in towns))))


def _key_rows(database: sqlite3.Connection) -> Iterator[tuple[str, int, int, str, int]]:
    names_of, codes_of = (_in_step(database.execute(to_sql(statement))) for statement in (_NAMES, _CODES))
    for place_id, placetype, name, country, population in counted(database.execute(to_sql(_PLACES)), "indexing names"):
        for key, naming in _keys(placetype, name, names_of(place_id), codes_of(place_id)).items():
            if key and not key.isdigit():
                yield key, -population, place_id, country, naming


def _in_step(rows: Iterable[tuple[Any, ...]]) -> Callable[[int], list[tuple[Any, ...]]]:
    """Gives each id's rows, to a caller who asks for ids in the rows' own rising order."""
    groups = groupby(rows, itemgetter(0))
    waiting = next(groups, None)

    def rows_of(wanted: int) -> list[tuple[Any, ...]]:
        nonlocal waiting
        while waiting and waiting[0] < wanted:
            waiting = next(groups, None)
        return list(waiting[1]) if waiting and waiting[0] == wanted else []

    return rows_of


def _keys(placetype: str, name: str, others: list[tuple[Any, ...]], codes: list[tuple[Any, ...]]) -> dict[str, int]:
    """Each key of a place, with the best way in which it names it."""
    keys = {name_key(code): CODE for _, code in codes} if codes else {}
    usual, translated = {name}, set[str]()
    for _, other, use, language in others:
        if use == schema.PREFERRED:
            # A country has a name in every language, and some of them are towns' names in English ("Columbia").
            (translated if language and placetype == COUNTRY else usual).add(other)
        else:
            keys[name_key(other)] = CODE if len(other) <= _LONGEST_CODE and other.isupper() else OTHER_NAME
    if shorten := _SHORTENERS.get(placetype):
        for full in usual:
            if (short := shorten(full)) != full:
                keys.update(dict.fromkeys(spelling_keys(short), OTHER_NAME))
    for full in translated:
        keys.update(dict.fromkeys(spelling_keys(full), TRANSLATED_NAME))
    for full in usual:
        for key in spelling_keys(full):
            keys[key] = USUAL_NAME
    return keys
