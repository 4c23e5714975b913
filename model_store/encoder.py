"""The one path from text to the tagger's inputs, for training and for serving."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from model_store.compiling import compiled
from model_store.lexicon import EVIDENCE_BITS, Lexicon
from model_store.shapes import SHAPE_COUNT, Gap
from model_store.text.memo import BatchMemo
from model_store.word_batch import WordBatch, split_batch

PIECES_PER_WORD = 4
NO_PIECE = 0
_PIECES = struct.Struct(f"={PIECES_PER_WORD}i")
# For a list, SentencePiece starts a thread, which costs as much as this many calls.
_FEW_WORDS = 40

# Attention costs the square of a text's length. A text with more words than any address has is read in windows.
_LONGEST_WINDOW = 96
_FARTHEST_POSITION = 15
# A word's traits share one embedding table: shape, gap before, gap after, position from each end, country hint.
_TRAIT_OFFSETS = np.cumsum(
    [0, SHAPE_COUNT, len(Gap), len(Gap), _FARTHEST_POSITION + 1, _FARTHEST_POSITION + 1], dtype=np.int32
)
TRAITS_PER_WORD = len(_TRAIT_OFFSETS)


class Encoded(NamedTuple):
    """Inputs with a row for each word of each text."""

    words: WordBatch
    pieces: NDArray[np.int32]
    traits: NDArray[np.int32]
    evidence: NDArray[np.uint8]

    def inputs(self, rows: NDArray[np.int64]) -> dict[str, NDArray]:
        """The tagger's named inputs for a (texts, words) matrix of rows."""
        evidence = np.unpackbits(self.evidence.take(rows, axis=0), axis=-1, count=EVIDENCE_BITS, bitorder="little")
        return {
            "pieces": self.pieces.take(rows, axis=0),
            "traits": self.traits.take(rows, axis=0),
            "evidence": evidence,
        }

    def groups(self, max_words: int) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Texts of equal length, with their matrix of rows. Nothing is padded, so no text can affect another."""
        windows: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for text, (first, end) in enumerate(pairwise(self.words.bounds.tolist())):
            for start in range(first, end, _LONGEST_WINDOW):
                windows[min(_LONGEST_WINDOW, end - start)].append((text, start))
        for length in sorted(windows):
            step = max(1, max_words // length)
            for offset in range(0, len(windows[length]), step):
                texts, starts = np.array(windows[length][offset : offset + step]).T
                yield texts, starts[:, None] + np.arange(length)


class Encoder:
    def __init__(self, tokenizer: SentencePieceProcessor, lexicon: Lexicon, countries: Sequence[str]) -> None:
        self.tokenizer = tokenizer
        self.lexicon = lexicon
        self.countries = tuple(countries)
        self.trait_count = int(_TRAIT_OFFSETS[-1]) + len(countries) + 1
        self._hint_ids: dict[str | None, int] = {code: index for index, code in enumerate(countries, start=1)}
        self._pieces = BatchMemo(self._word_pieces)

    def encode(self, texts: Sequence[str], country_hints: Sequence[str | None] | None = None) -> Encoded:
        words = split_batch(texts)
        hints = np.zeros(len(texts), np.int32)
        if country_hints and any(country_hints):
            hints[:] = [self._hint_ids.get(hint, 0) for hint in country_hints]
        traits = _traits(words.bounds, words.shapes, words.gaps_before, words.gaps_after, hints)
        pieces = np.frombuffer(b"".join(self._pieces.look_up(words.folded)), np.int32)
        return Encoded(words, pieces.reshape(-1, PIECES_PER_WORD), traits, self.lexicon.evidence(words))

    def _word_pieces(self, folded: list[bytes]) -> list[bytes]:
        """Each word's first two and last two pieces: its stem and its ending ("…strasse") say the most."""
        encode = self.tokenizer.encode
        return [
            _PIECES.pack(ids[0], ids[1], ids[-2], ids[-1])
            if len(ids) > 1
            else _PIECES.pack(only := ids[0] if ids else NO_PIECE, NO_PIECE, NO_PIECE, only)
            for ids in (encode(folded, num_threads=1) if len(folded) > _FEW_WORDS else map(encode, folded))
        ]


@compiled
def _traits(bounds: NDArray, shapes: NDArray, gaps_before: NDArray, gaps_after: NDArray, hints: NDArray) -> NDArray:
    traits = np.empty((len(shapes), TRAITS_PER_WORD), np.int32)
    for text, hint in enumerate(hints):
        first, last = bounds[text], bounds[text + 1] - 1
        for word in range(first, last + 1):
            traits[word, 0], traits[word, 1], traits[word, 2] = shapes[word], gaps_before[word], gaps_after[word]
            traits[word, 3] = min(word - first, _FARTHEST_POSITION)
            traits[word, 4] = min(last - word, _FARTHEST_POSITION)
            traits[word, 5] = hint
            for trait in range(TRAITS_PER_WORD):
                traits[word, trait] += _TRAIT_OFFSETS[trait]
    return traits
