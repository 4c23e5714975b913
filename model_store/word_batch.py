"""The words of many texts, laid end to end in flat arrays."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled
from model_store.shapes import GAP_OF_MARKS, Gap, character_look, gap_marks, word_shape
from model_store.text.words import character_kind, word_edges

WORD_END = ord(" ")

# By code point, filled in as characters are first met. Every character has gap marks, so none means "not met".
_characters = np.zeros((sys.maxunicode + 1, 3), np.uint16)
_KIND, _MARKS, _LOOK = range(3)
_word_edges = compiled(word_edges)


class WordBatch(NamedTuple):
    bounds: NDArray[np.int64]
    """Text `i` has the words from `bounds[i]` up to `bounds[i + 1]`. The other fields have an item per word."""
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: NDArray[np.uint8]
    """The kind of gap before each word, and one more after the last."""
    shapes: NDArray[np.uint8]
    spelt: NDArray[np.uint32]
    """The words' code points, with `WORD_END` after each word."""


def split_batch(texts: Sequence[str]) -> WordBatch:
    """Splits texts into words, with offsets in code points into each word's own text."""
    codes = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    *layout, has_new_characters = _lay_out(codes, lengths, _characters)
    if has_new_characters:
        for code in set(codes[_characters[codes, _MARKS] == 0].tolist()):
            _characters[code] = character_kind(chr(code)), gap_marks(chr(code)), character_look(chr(code))
        return split_batch(texts)
    return WordBatch._make(layout)


def spelt_words(spelt: NDArray[np.uint32]) -> list[str]:
    return str(spelt.data, "utf-32-le").split()


@compiled
def _lay_out(codes: NDArray, lengths: NDArray, characters: NDArray) -> tuple:
    """Takes the texts with spaces around each."""
    kinds, looks, has_new_characters = np.empty(len(codes), np.uint16), np.empty(len(codes), np.uint16), False
    for index, code in enumerate(codes):
        kinds[index], looks[index] = characters[code, _KIND], characters[code, _LOOK]
        has_new_characters |= characters[code, _MARKS] == 0
    edges = _word_edges(kinds)
    count = len(edges) // 2
    bounds = np.empty(len(lengths) + 1, np.int64)
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    gaps, spelt = np.empty(count + 1, np.uint8), np.empty(len(codes) + count, np.uint32)
    shapes = np.empty(count, np.uint8)
    bounds[0] = word = text_start = written = 0
    for text, length in enumerate(lengths):
        previous_end = text_start
        while word < count and edges[2 * word] < text_start + length:
            start, end = edges[2 * word], edges[2 * word + 1]
            starts[word], ends[word] = start - text_start, end - text_start
            seen = 0
            for index in range(previous_end, start):
                seen |= characters[codes[index + 1], _MARKS]
            gaps[word], shapes[word] = GAP_OF_MARKS[seen], word_shape(looks[start + 1 : end + 1])
            for index in range(start, end):
                spelt[written + index - start] = codes[index + 1]
            written += end - start + 1
            spelt[written - 1] = WORD_END
            previous_end, word = end, word + 1
        bounds[text + 1], text_start = word, text_start + length + 1
    for first_word in bounds:
        gaps[first_word] = Gap.BREAK.value
    return bounds, starts, ends, gaps, shapes, spelt[:written], has_new_characters
