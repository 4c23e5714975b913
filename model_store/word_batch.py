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
_characters = np.zeros((sys.maxunicode + 1, 2), np.uint16)
_KIND, _MARKS = range(2)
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
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    *layout, spelt, has_new_characters = _lay_out(codes, lengths, _characters)
    if has_new_characters:
        for code in set(codes[_characters[codes, _MARKS] == 0].tolist()):
            _characters[code] = character_kind(chr(code)), gap_marks(chr(code))
        return split_batch(texts)
    return WordBatch._make([*layout, str(spelt, "utf-32-le").split()])


@compiled
def _lay_out(codes: NDArray, lengths: NDArray, characters: NDArray) -> tuple:
    """Takes the texts with spaces around each. The words come back as code points, with a space after each word."""
    kinds, has_new_characters = np.empty(len(codes), np.uint16), False
    for index, code in enumerate(codes):
        kinds[index] = characters[code, _KIND]
        has_new_characters |= characters[code, _MARKS] == 0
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
                seen |= characters[codes[index + 1], _MARKS]
            gaps[word] = GAP_OF_MARKS[seen]
            for index in range(start, end):
                spelt[written + index - start] = codes[index + 1]
            written += end - start + 1
            spelt[written - 1] = _SPACE
            previous_end, word = end, word + 1
        bounds[text + 1], text_start = word, text_start + length + 1
    for first_word in bounds:
        gaps[first_word] = Gap.BREAK.value
    return bounds, starts, ends, gaps, spelt[:written], has_new_characters
