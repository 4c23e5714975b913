"""Finds the search keys that lie within a typo or two of a given one.

An edit adds at most one letter to a word's set of letters, and takes at most one away. So keys are stored in groups,
by length and by which of the commonest letters they hold, each with its set of letters as bits. A search reads only
the groups that can fit, sifts them by those bits, and measures the edit distance of the few that remain.
"""

import sqlite3
from collections.abc import Collection, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlalchemy import bindparam, func, or_, select

from resolver.records import Place
from resolver.store.gazetteer import Gazetteer
from resolver.store.schema import CODE, constant, insert_sql, key_groups, listed, name_keys, to_json, to_sql

MAX_EDITS = 2
# Shorter keys are one edit, or two, from too many others.
_SHORTEST_FOR_ONE_EDIT = 4
_SHORTEST_FOR_TWO_EDITS = 6
# From here on come Chinese, Japanese and Korean, where one character changed makes another name.
_SYLLABIC_SCRIPTS = "\u2e80"
_LONGEST_KEY = 40
_MOST_KEYS_RANKED = 1000
_BITS = 32
_LETTERS = np.dtype("<u4")
_KEYS_PER_PASS = 100_000


class NearKey(NamedTuple):
    """A key of the gazetteer, and the population of the largest place that it names."""

    key: str
    edits: int
    population: int


def _letter_sets(keys: str, length: int) -> np.ndarray:
    """The letters of each of the joined keys. Code points wrap around, which keeps an alphabet's letters apart."""
    code_points = np.frombuffer(keys.encode("utf-32-le", "surrogatepass"), _LETTERS).reshape(-1, length)
    return np.bitwise_or.reduce(np.uint32(1) << code_points % _BITS, axis=1).astype(_LETTERS)


_COMMON_BITS = _letter_sets("aeilnorstu", 1).tolist()
_COMMON = sum(_COMMON_BITS)
_COMMON_SUBSETS = np.array([sum(bits) for bits in product(*[(0, bit) for bit in _COMMON_BITS])], _LETTERS)

_ADD_GROUP = insert_sql(key_groups)
_GROUPS = to_sql(select(key_groups.c.letters, key_groups.c["keys"]).where(key_groups.c.id.in_(listed("ids"))))
_WANTED = func.json_each(bindparam("keys")).table_valued("value").alias("wanted")
_LARGEST = select(func.min(name_keys.c.minus_population)).where(
    name_keys.c.key == _WANTED.c.value,
    or_(bindparam("countries").is_(None), name_keys.c.country.in_(listed("countries"))),
)
_POPULATIONS = to_sql(select(_WANTED.c.value, _LARGEST.scalar_subquery()))


def near_keys(
    gazetteer: Gazetteer, key: str, countries: Collection[str] = (), max_edits: int | None = None, limit: int = 20
) -> list[NearKey]:
    """The other keys near `key` that name a place, in `countries` if any are given.

    Fewest edits come first, then the largest places. An edit adds, drops or changes a letter, or swaps two
    neighbours. By default a key of four letters may have one, and a key of six two.
    """
    if max_edits is None:
        max_edits = allowed_edits(key)
    if not key or not max_edits or len(key) > _LONGEST_KEY + MAX_EDITS:
        return []
    max_edits = min(max_edits, MAX_EDITS)
    lengths = range(max(1, len(key) - max_edits), len(key) + max_edits + 1)
    sifted = [other for length in lengths for other in _sifted(gazetteer, key, length, max_edits)]
    edits = _edits(key, sifted, max_edits)
    within = to_json(list(countries)) if countries else None
    sizes = gazetteer.rows(_POPULATIONS, keys=to_json(list(edits)), countries=within)
    found = [NearKey(other, edits[other], -size) for other, size in sizes if size is not None]
    return sorted(found, key=_rank)[:limit]


def near_among(towns: Mapping[str, Place], key: str, max_edits: int) -> list[NearKey]:
    """Like `near_keys`, among a few towns by their keys."""
    edits = _edits(key, list(towns), max_edits)
    return sorted((NearKey(other, count, towns[other].population) for other, count in edits.items()), key=_rank)


def allowed_edits(key: str) -> int:
    if key >= _SYLLABIC_SCRIPTS:
        return 0
    return (len(key) >= _SHORTEST_FOR_ONE_EDIT) + (len(key) >= _SHORTEST_FOR_TWO_EDITS)


def _edits(key: str, others: list[str], max_edits: int) -> dict[str, int]:
    measured = process.extract(key, others, scorer=OSA.distance, score_cutoff=max_edits, limit=_MOST_KEYS_RANKED)
    return {other: int(distance) for other, distance, _ in measured if distance}


def _rank(near: NearKey) -> tuple[int, int, str]:
    return near.edits, -near.population, near.key


def index_near_names(database: sqlite3.Connection) -> None:
    """Fills `key_groups` from `name_keys`."""
    names = select(name_keys.c.key).where(name_keys.c.naming != constant(CODE)).distinct().subquery()
    size = func.length(names.c.key)
    by_length = select(size, func.group_concat(names.c.key, constant(""))).where(size <= constant(_LONGEST_KEY))
    for length, keys in database.execute(to_sql(by_length.group_by(size))):
        step = length * _KEYS_PER_PASS
        letters = np.concatenate([_letter_sets(keys[at : at + step], length) for at in range(0, len(keys), step)])
        order = np.argsort(letters & _COMMON, kind="stable")
        subsets, starts = np.unique(letters[order] & _COMMON, return_index=True)
        for subset, members in zip(subsets.tolist(), np.split(order, starts[1:]), strict=True):
            row = length << _BITS | subset, letters[members].tobytes(), "".join(_cut(keys, length, members))
            database.execute(_ADD_GROUP, row)


def _sifted(gazetteer: Gazetteer, key: str, length: int, max_edits: int) -> list[str]:
    """The keys of one length whose letters allow them to be near."""
    own = _letter_sets(key, len(key))[0]
    # An edit that lengthens a word loses no letter, and one that shortens it gains none.
    may_gain, may_lose = max_edits - max(0, len(key) - length), max_edits - max(0, length - len(key))

    def fit(others: np.ndarray, letters: np.uint32) -> np.ndarray:
        return (np.bitwise_count(others & ~letters) <= may_gain) & (np.bitwise_count(letters & ~others) <= may_lose)

    subsets = _COMMON_SUBSETS[fit(_COMMON_SUBSETS, own & _COMMON)].tolist()
    groups = gazetteer.rows(_GROUPS, ids=to_json([length << _BITS | subset for subset in subsets]))
    letters = np.frombuffer(b"".join([group[0] for group in groups]), _LETTERS)
    return _cut("".join([group[1] for group in groups]), length, np.flatnonzero(fit(letters, own)))


def _cut(keys: str, length: int, positions: np.ndarray) -> list[str]:
    return [keys[start : start + length] for start in (positions * length).tolist()]
