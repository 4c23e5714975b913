"""Remembers a record for each word, so that a word met before costs no Python object."""

import secrets
import threading
from array import array
from collections.abc import Callable
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled
from model_store.word_batch import WORD_END, WordBatch, spelt_words

# The table is kept at most half full.
_SLOTS = 1 << 17
_MOST_BYTES = 4 << 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Words are told apart by a 64-bit hash. With a secret seed, nobody can choose two that collide.
_SEED = np.uint64(secrets.randbits(64))


class WordMemo(threading.local):
    """Each thread has its own, and so never waits for another."""

    def __init__(self, compute: Callable[[list[str]], list[bytes]]) -> None:
        self._compute = compute
        self._forget(0)

    def look_up(self, words: WordBatch) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """Records end to end, to be dropped before the next call, and where each word's starts."""
        count = len(words.starts)
        if 2 * (len(self._offsets) + count) > len(self._slots) or len(self._records) > _MOST_BYTES:
            self._forget(count)
        numbers, new = _number_words(self._slots, len(self._offsets) - 1, words.spelt, count, _SEED)
        if len(new):
            try:
                records = self._compute(spelt_words(new))
                self._offsets.extend(accumulate(map(len, records), initial=self._offsets.pop()))
                self._records += b"".join(records)
            except BaseException:
                # The table has numbered words that have no record.
                self._forget(0)
                raise
        return np.frombuffer(self._records, np.uint8), np.frombuffer(self._offsets, np.int64).take(numbers)

    def _forget(self, room: int) -> None:
        self._slots = np.zeros((max(_SLOTS, 2 << room.bit_length()), 2), np.uint64)
        self._records, self._offsets = bytearray(), array("q", [0])


@compiled
def _number_words(slots: NDArray, known: int, spelt: NDArray, count: int, seed: np.uint64) -> tuple:
    """Each word's number, and the words that had none. A slot holds a word's hash, which is never 0, and its number."""
    hashes, starts = np.empty(count, np.uint64), np.zeros(count + 1, np.int64)
    for word in range(count):
        state, index = seed, starts[word]
        while spelt[index] != WORD_END:
            state = (state ^ np.uint64(spelt[index])) * _MIXER
            state, index = state ^ state >> np.uint64(32), index + 1
        hashes[word], starts[word + 1] = state | np.uint64(1 << 63), index + 1
    numbers, new, written = np.empty(count, np.int64), np.empty(len(spelt), np.uint32), 0
    last_slot = len(slots) - 1
    for word in range(count):
        slot = np.int64(hashes[word]) & last_slot
        while slots[slot, 0] and slots[slot, 0] != hashes[word]:
            slot = slot + 1 & last_slot
        if not slots[slot, 0]:
            slots[slot, 0], slots[slot, 1], known = hashes[word], known, known + 1
            for index in range(starts[word], starts[word + 1]):
                new[written], written = spelt[index], written + 1
        numbers[word] = slots[slot, 1]
    return numbers, new[:written]
