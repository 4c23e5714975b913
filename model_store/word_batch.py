"""The words of many texts, laid end to end in flat arrays."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled
from model_store.shapes import GAP_OF_MARKS, Gap, gap_marks
from model_store.text.words import character_kind, word_edges

_SPACE = ord(" ")

# By code point, filled in as characters are first met. Every character has gap marks, so none means "not met".
_kinds, _marks = np.zeros((2, sys.maxunicode + 1), np.uint16)
_word_edges = compiled(word_edges)


class WordBatch(NamedTuple):
    bounds: NDArray[np.int64]
    """Text `i` has the words from `bounds[i]` up to `bounds[i + 1]`. The other fields have an item per word."""
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: NDArray[np.uint8]
    """The kind of gap before each word, and one more after the last."""
    words: list[str]


def split_batch(texts: Sequence[str]) -> WordBatch:
    """Splits texts into words, with offsets in code points into each word's own text."""
    codes = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    marks = _marks.take(codes)
    if np.count_nonzero(marks) < len(marks):
        for code in set(codes[marks == 0].tolist()):
            _kinds[code], _marks[code] = character_kind(chr(code)), gap_marks(chr(code))
        marks = _marks.take(codes)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    *layout, spelt = _lay_out(codes, _kinds.take(codes), marks, lengths)
    return WordBatch._make([*layout, str(spelt, "utf-32-le").split()])


@compiled
def _lay_out(codes: NDArray, kinds: NDArray, marks: NDArray, lengths: NDArray) -> tuple:
    """Takes the texts with spaces around each. Last in its answer are the words' code points, with spaces between."""
    edges = _word_edges(kinds)
    count = len(edges) // 2
    bounds = np.empty(len(lengths) + 1, np.int64)
    starts, ends = np.empty(count, np.int64), np.empty(count, np.int64)
    gaps, spelt = np.empty(count + 1, np.uint8), np.empty(len(codes) + count, np.uint32)
    bounds[0] = word = text_start = written = 0
    for text, length in enumerate(lengths):
        previous_end = text_start
        while word < count and edges[2 * word] < text_start + length:
            start, end = edges[2 * word], edges[2 * word + 1]
            starts[word], ends[word] = start - text_start, end - text_start
            seen = 0
            for index in range(previous_end, start):
                seen |= marks[index + 1]
            gaps[word] = GAP_OF_MARKS[seen]
            for index in range(start, end):
                spelt[written + index - start] = codes[index + 1]
            written += end - start + 1
            spelt[written - 1] = _SPACE
            previous_end, word = end, word + 1
        bounds[text + 1], text_start = word, text_start + length + 1
    for first_word in bounds:
        gaps[first_word] = Gap.BREAK.value
    return bounds, starts, ends, gaps, spelt[:written]
