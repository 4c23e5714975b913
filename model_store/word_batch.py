"""The words of many texts, laid end to end in flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_store.memo import Memo
from model_store.shapes import Gap, gap_kind, word_shape
from model_store.text.folding import fold
from model_store.text.words import split_with_gaps

_shapes = Memo(word_shape)
_gap_kinds = Memo(gap_kind)
_folded = Memo[str, bytes](lambda word: fold(word).encode())


class WordBatch(NamedTuple):
    bounds: NDArray[np.int64]
    """Text `i` has the words from `bounds[i]` up to `bounds[i + 1]`. The other fields have an item per word."""
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    shapes: NDArray[np.uint8]
    gaps_before: NDArray[np.uint8]
    gaps_after: NDArray[np.uint8]
    folded: list[bytes]


def split_batch(texts: Sequence[str]) -> WordBatch:
    """Splits texts into words, with offsets in code points into each word's own text."""
    parts: list[str] = []
    bounds = [0]
    for text in texts:
        # Dropping the last gap leaves pairs of a gap and a word.
        parts += split_with_gaps(text)[:-1]
        bounds.append(len(parts) // 2)
    words = parts[1::2]
    bound_array = np.array(bounds)

    offsets = np.fromiter(map(len, ["", *parts]), np.int64, len(parts) + 1).cumsum()
    text_starts = offsets[2 * bound_array[:-1]].repeat(bound_array[1:] - bound_array[:-1])
    gaps = np.frombuffer(bytearray([*map(_gap_kinds.__getitem__, parts[::2]), 0]), np.uint8)
    gaps[bound_array] = Gap.BREAK
    return WordBatch(
        bounds=bound_array,
        starts=offsets[1::2] - text_starts,
        ends=offsets[2::2] - text_starts,
        shapes=np.frombuffer(bytearray(map(_shapes.__getitem__, words)), np.uint8),
        gaps_before=gaps[:-1],
        gaps_after=gaps[1:],
        folded=list(map(_folded.__getitem__, words)),
    )
