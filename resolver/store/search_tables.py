"""Derives the search keys from a gazetteer's own places."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import bindparam, select

from resolver.keys import name_key, spelling_keys, without_area_words, without_qualifier
from resolver.records import COUNTY, LOCALITY, REGION
from resolver.store import schema
from resolver.store.schema import CODE, OTHER_NAME, USUAL_NAME, concordances, name_keys, names, place_facts, spr, to_sql

_PLACES = select(spr.c.id, spr.c.placetype, spr.c.name, spr.c.country, place_facts.c.population).join_from(
    spr, place_facts, spr.c.id == place_facts.c.id
)
_NAMES = to_sql(select(names.c.name, names.c.privateuse).where(names.c.id == bindparam("id")))
_CODES = select(concordances.c.id, concordances.c.other_id).where(concordances.c.other_source == bindparam("source"))
_SHORTENERS = {LOCALITY: without_qualifier, COUNTY: without_area_words, REGION: without_area_words}


def index_names(database: sqlite3.Connection) -> None:
    """Fills `name_keys` afresh."""
    database.execute(to_sql(name_keys.delete()))
    database.executemany(schema.insert_sql(name_keys), _key_rows(database))


def _key_rows(database: sqlite3.Connection) -> Iterator[tuple[str, int, int, str, int]]:
    codes = defaultdict(list)
    for place_id, code in database.execute(to_sql(_CODES), {"source": schema.CODE_SOURCE}):
        codes[place_id].append(code)
    has_names = {place_id for (place_id,) in database.execute(to_sql(select(names.c.id).distinct()))}
    for place_id, placetype, name, country, population in database.execute(to_sql(_PLACES)):
        others = database.execute(_NAMES, {"id": place_id}).fetchall() if place_id in has_names else []
        for key, naming in _keys(placetype, name, others, codes.get(place_id, [])).items():
            if key and not key.isdigit():
                yield key, -population, place_id, country, naming


def _keys(placetype: str, name: str, others: list[tuple[str, str]], codes: list[str]) -> dict[str, int]:
    """Each key of a place, with the best way in which it names it."""
    keys = {name_key(code): CODE for code in codes}
    usual = [name]
    for other, use in others:
        if use == schema.PREFERRED:
            usual.append(other)
        else:
            keys[name_key(other)] = OTHER_NAME
    if shorten := _SHORTENERS.get(placetype):
        for full in usual:
            if (short := shorten(full)) != full:
                keys.update(dict.fromkeys(spelling_keys(short), OTHER_NAME))
    for full in usual:
        keys.update(dict.fromkeys(spelling_keys(full), USUAL_NAME))
    return keys
