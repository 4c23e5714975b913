"""Gazetteer knowledge as tagger input: which runs of words name a place or a postcode, and which of them agree.

Phrases are stored as 32-bit hashes of their folded letters and digits, so spacing and punctuation do not matter.
"""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled, inner
from model_store.shapes import FIRST_LETTER_SHAPE, FIRST_NUMBER_SHAPE, Gap
from model_store.text.folding import fold
from model_store.word_batch import WordBatch, spelt_words, split_batch


class Kind(IntEnum):
    """What a phrase can be. The kinds up to `POSTCODE` are stored; the rest come from two phrases in one text."""

    TOWN = 0
    COUNTED_TOWN = 1
    CITY = 2
    METROPOLIS = 3
    COUNTY = 4
    REGION = 5
    COUNTRY = 6
    POSTCODE = 7
    TOWN_AND_ITS_POSTCODE = 8
    IN_COUNTRY_OF_POSTCODE = 9
    REGION_NEAR_TOWN = 10
    COUNTRY_NEAR_TOWN = 11
    TOWN_NEAR_AREA = 12


# Columns of an entry: a bit for each stored kind, then the countries in which the phrase has each meaning.
KINDS, TOWN_IN, REGION_IN, COUNTRY_IN, POSTCODE_IN = range(5)
COUNTRY_SLOTS = 64

# A word's evidence: the anchor (countries that have its postcode), countries that have its town, and for each
# kind whether a phrase starts at the word, ends at it, and runs into it. A homograph has bits of several kinds.
_ANCHOR, _TOWN_COUNTRIES, _FLAGS = range(3)
_BITS_PER_KIND = 3
EVIDENCE_BITS = 2 * COUNTRY_SLOTS + _BITS_PER_KIND * len(Kind)

_LONGEST_PHRASE = 8
_FARTHEST_PAIR = 12
_BUCKET_SHIFT = 13
_FNV_OFFSET = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Letters = tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.uint8]]
"""The folded words end to end in UTF-8; 0 and the offset at which each ends; and their shapes."""
Table = tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint16], NDArray[np.uint64]]


class Lexicon:
    """Sorted `keys`, each with the number of its row in `entries`. Row 0 is empty and stands for "unknown"."""

    def __init__(self, keys: NDArray[np.uint32], entry_ids: NDArray[np.uint16], entries: NDArray[np.uint64]) -> None:
        # The compiled look-up checks no bounds.
        assert keys.dtype == np.uint32 and len(keys) == len(entry_ids) and entry_ids.max(initial=0) < len(entries)
        sizes = np.bincount(keys >> _BUCKET_SHIFT, minlength=1 << 32 - _BUCKET_SHIFT)
        buckets = np.append(np.uint32(0), sizes.cumsum(dtype=np.uint32))
        self._table: Table = (buckets, keys, entry_ids, entries)

    def evidence(self, words: WordBatch, letters: Letters) -> NDArray[np.uint8]:
        """Each word's evidence bits, packed little-endian."""
        return _gather_evidence(self._table, letters, words.bounds, words.gaps).view(np.uint8)

    def save(self, path: Path) -> None:
        _, keys, entry_ids, entries = self._table
        # Steps between sorted keys are small, and compress best with bytes of equal rank side by side.
        steps = np.diff(keys, prepend=np.uint32(0))
        np.savez_compressed(path, steps=_byte_planes(steps), entry_ids=_byte_planes(entry_ids), entries=entries)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            keys = _from_byte_planes(stored["steps"]).cumsum(dtype=np.uint32)
            return cls(keys, _from_byte_planes(stored["entry_ids"]), stored["entries"])


def phrase_keys(phrases: Sequence[str]) -> NDArray[np.uint32]:
    batch = split_batch(phrases)
    folded = [fold(word).encode() for word in spelt_words(batch.spelt)]
    ends = np.cumsum([0, *map(len, folded)])
    return _whole_text_keys((np.frombuffer(b"".join(folded), np.uint8), ends, batch.shapes), batch.bounds)


@compiled
def pair_key(town_key: Any, postcode_key: Any) -> Any:
    """The key whose presence says that a town has a postcode. Takes arrays too."""
    return town_key ^ (postcode_key >> 1)


def _byte_planes(values: NDArray[np.unsignedinteger]) -> NDArray[np.uint8]:
    return values.view(np.uint8).reshape(len(values), -1).T.copy()


def _from_byte_planes(planes: NDArray[np.uint8]) -> NDArray:
    return np.stack(list(planes), axis=1).view(f"<u{len(planes)}").ravel()


@inner
def _extend(state: np.uint64, letters: Letters, first_word: int, word: int) -> np.uint64:
    """Adds a word to the hash of a phrase. Marks add nothing; two numbers stay apart, so "12 345" is not "123 45"."""
    data, ends, shapes = letters
    if shapes[word] < FIRST_LETTER_SHAPE:
        return state
    if word > first_word and min(shapes[word - 1], shapes[word]) >= FIRST_NUMBER_SHAPE:
        state *= _FNV_PRIME
    for index in range(ends[word], ends[word + 1]):
        state = (state ^ np.uint64(data[index])) * _FNV_PRIME
    return state


@inner
def _key(state: np.uint64) -> np.uint32:
    return np.uint32(((state ^ (state >> np.uint64(29))) * _MIXER) >> np.uint64(32))


@compiled
def _whole_text_keys(letters: Letters, bounds: NDArray[np.int64]) -> NDArray[np.uint32]:
    keys = np.empty(len(bounds) - 1, np.uint32)
    for text in range(len(keys)):
        state = _FNV_OFFSET
        for word in range(bounds[text], bounds[text + 1]):
            state = _extend(state, letters, bounds[text], word)
        keys[text] = _key(state)
    return keys


@inner
def _entry_id(table: Table, key: np.uint32) -> int:
    buckets, keys, entry_ids, _ = table
    bucket = key >> _BUCKET_SHIFT
    for index in range(buckets[bucket], buckets[bucket + 1]):
        if keys[index] == key:
            return entry_ids[index]
    return 0


@inner
def _find_matches(table: Table, letters: Letters, gaps_before: NDArray, start: int, end: int, matches: NDArray) -> int:
    """Writes the first word, last word, key and entry of each known phrase in a text, and returns their number."""
    shapes, count = letters[2], 0
    for first in range(start, end):
        if shapes[first] < FIRST_LETTER_SHAPE:
            continue
        state = _FNV_OFFSET
        for last in range(first, min(first + _LONGEST_PHRASE, end)):
            if last > first and gaps_before[last] >= Gap.TIGHT_COMMA.value:
                break
            if shapes[last] >= FIRST_LETTER_SHAPE:
                state = _extend(state, letters, first, last)
                matches[count, 0], matches[count, 1], matches[count, 2] = first, last, _key(state)
                count += 1
    # The table is far larger than the cache. In a loop of their own, the waits for memory overlap.
    for phrase in range(count):
        matches[phrase, 3] = _entry_id(table, np.uint32(matches[phrase, 2]))
    known = 0
    for phrase in range(count):
        for column in range(4):
            matches[known, column] = matches[phrase, column]
        known += table[3][matches[phrase, 3], KINDS] != 0
    return known


@inner
def _flag(evidence: NDArray[np.uint64], first: int, last: int, kind: int) -> None:
    starts = np.uint64(1 << (_BITS_PER_KIND * kind))
    evidence[first, _FLAGS] |= starts
    evidence[last, _FLAGS] |= starts << np.uint64(1)
    for word in range(first + 1, last + 1):
        evidence[word, _FLAGS] |= starts << np.uint64(2)


@inner
def _flag_agreement(
    table: Table, evidence: NDArray[np.uint64], matches: NDArray[np.int64], one: int, other: int
) -> None:
    """Flags what match `one`, read as a name, has in common with match `other`."""
    entries = table[3]
    first, last, key, entry = matches[one, 0], matches[one, 1], matches[one, 2], matches[one, 3]
    other_first, other_last, other_key = matches[other, 0], matches[other, 1], matches[other, 2]
    other_entry = matches[other, 3]
    town_in, postcode_in = entries[entry, TOWN_IN], entries[other_entry, POSTCODE_IN]
    if (town_in | entries[entry, REGION_IN] | entries[entry, COUNTRY_IN]) & postcode_in:
        _flag(evidence, first, last, Kind.IN_COUNTRY_OF_POSTCODE.value)
    if town_in & postcode_in and _entry_id(table, np.uint32(pair_key(key, other_key))):
        _flag(evidence, first, last, Kind.TOWN_AND_ITS_POSTCODE.value)
        _flag(evidence, other_first, other_last, Kind.TOWN_AND_ITS_POSTCODE.value)
    for column, kind in ((REGION_IN, Kind.REGION_NEAR_TOWN.value), (COUNTRY_IN, Kind.COUNTRY_NEAR_TOWN.value)):
        if town_in & entries[other_entry, column]:
            _flag(evidence, other_first, other_last, kind)
            _flag(evidence, first, last, Kind.TOWN_NEAR_AREA.value)


@compiled
def _gather_evidence(
    table: Table, letters: Letters, bounds: NDArray[np.int64], gaps_before: NDArray[np.uint8]
) -> NDArray[np.uint64]:
    entries, shapes = table[3], letters[2]
    evidence = np.zeros((len(shapes), 3), np.uint64)
    longest_text = 0
    for text in range(len(bounds) - 1):
        longest_text = max(longest_text, bounds[text + 1] - bounds[text])
    matches = np.empty((longest_text * _LONGEST_PHRASE, 4), np.int64)
    for text in range(len(bounds) - 1):
        count = _find_matches(table, letters, gaps_before, bounds[text], bounds[text + 1], matches)
        for match in range(count):
            first, last, entry = matches[match, 0], matches[match, 1], matches[match, 3]
            for kind in range(Kind.POSTCODE.value + 1):
                if entries[entry, KINDS] & np.uint64(1 << kind):
                    _flag(evidence, first, last, kind)
            for word in range(first, last + 1):
                evidence[word, _ANCHOR] |= entries[entry, POSTCODE_IN]
                evidence[word, _TOWN_COUNTRIES] |= entries[entry, TOWN_IN]
        for one in range(count):
            for other in range(one + 1, count):
                distance = matches[other, 0] - matches[one, 1]
                if distance > _FARTHEST_PAIR:
                    break
                if distance > 0:
                    _flag_agreement(table, evidence, matches, one, other)
                    _flag_agreement(table, evidence, matches, other, one)
    return evidence
