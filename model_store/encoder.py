"""The one path from text to the tagger's inputs, for training and for serving."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from model_store.compiling import compiled
from model_store.lexicon import EVIDENCE_BITS, Lexicon
from model_store.shapes import SHAPE_COUNT, Gap
from model_store.text.folding import fold
from model_store.word_batch import WordBatch, split_batch
from model_store.word_memo import WordMemo

PIECES_PER_WORD = 4
NO_PIECE = 0
# What a word is wherever it stands: its pieces and the size of its folded form, which follows.
_FACTS = struct.Struct(f"={PIECES_PER_WORD + 1}i")
_SIZE = PIECES_PER_WORD
_FACT_BYTES = _FACTS.size
# For a list, SentencePiece starts a thread, which costs as much as this many calls.
_FEW_WORDS = 40

# Attention costs the square of a text's length. A text with more words than any address has is read in windows.
LONGEST_WINDOW = 96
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
        texts, rows, groups = _sorted_windows(self.words.bounds, max_words)
        for length, first, end, first_row in groups:
            yield texts[first:end], rows[first_row : first_row + (end - first) * length].reshape(-1, length)


class Encoder:
    def __init__(self, tokenizer: SentencePieceProcessor, lexicon: Lexicon, countries: Sequence[str]) -> None:
        self.tokenizer = tokenizer
        self.lexicon = lexicon
        self.countries = tuple(countries)
        self.trait_count = int(_TRAIT_OFFSETS[-1]) + len(countries) + 1
        self._hint_ids: dict[str | None, int] = {code: index for index, code in enumerate(countries, start=1)}
        self._records = WordMemo(self._word_records)

    def encode(self, texts: Sequence[str], country_hints: Sequence[str | None] | None = None) -> Encoded:
        words = split_batch(texts)
        hints = np.zeros(len(texts), np.int32)
        if country_hints and any(country_hints):
            hints[:] = [self._hint_ids.get(hint, 0) for hint in country_hints]
        pieces, letters, ends = _unpack(*self._records.look_up(words))
        traits = _traits(words.bounds, words.shapes, words.gaps, hints)
        return Encoded(words, pieces, traits, self.lexicon.evidence(words, (letters, ends, words.shapes)))

    def _word_records(self, words: list[str]) -> list[bytes]:
        """Each word's facts and folded form. Of its pieces the first two and last two ("…strasse") say the most."""
        folded, encode = list(map(str.encode, map(fold, words))), self.tokenizer.encode
        pieces = encode(folded, num_threads=1) if len(words) > _FEW_WORDS else map(encode, folded)
        records = []
        for ids, letters in zip(pieces, folded, strict=True):
            if len(ids) < 2:
                only = ids[0] if ids else NO_PIECE
                ids = only, NO_PIECE, NO_PIECE, only
            records.append(_FACTS.pack(ids[0], ids[1], ids[-2], ids[-1], len(letters)) + letters)
        return records


@compiled
def _unpack(records: NDArray, offsets: NDArray) -> tuple:
    """The words' pieces, their folded forms end to end, and where each of those ends."""
    fact_bytes = np.empty((len(offsets), _FACT_BYTES), np.uint8)
    for word, offset in enumerate(offsets):
        for index in range(_FACT_BYTES):
            fact_bytes[word, index] = records[offset + index]
    facts, ends = fact_bytes.view(np.int32), np.zeros(len(offsets) + 1, np.int64)
    for word in range(len(offsets)):
        ends[word + 1] = ends[word] + facts[word, _SIZE]
    letters = np.empty(ends[-1], np.uint8)
    for word, offset in enumerate(offsets):
        for index in range(facts[word, _SIZE]):
            letters[ends[word] + index] = records[offset + _FACT_BYTES + index]
    return facts[:, :PIECES_PER_WORD].copy(), letters, ends


@compiled
def _traits(bounds: NDArray, shapes: NDArray, gaps: NDArray, hints: NDArray) -> NDArray:
    traits = np.empty((len(shapes), TRAITS_PER_WORD), np.int32)
    for text, hint in enumerate(hints):
        first, last = bounds[text], bounds[text + 1] - 1
        for word in range(first, last + 1):
            traits[word, 0], traits[word, 1], traits[word, 2] = shapes[word], gaps[word], gaps[word + 1]
            traits[word, 3] = min(word - first, _FARTHEST_POSITION)
            traits[word, 4] = min(last - word, _FARTHEST_POSITION)
            traits[word, 5] = hint
            for trait in range(TRAITS_PER_WORD):
                traits[word, trait] += _TRAIT_OFFSETS[trait]
    return traits


@compiled
def _sorted_windows(bounds: NDArray, max_words: int) -> tuple:
    """The windows' texts and rows, shortest first, and each group's length, first window, end and first row."""
    windows = [
        (min(LONGEST_WINDOW, bounds[text + 1] - start), text, start)
        for text in range(len(bounds) - 1)
        for start in range(bounds[text], bounds[text + 1], LONGEST_WINDOW)
    ]
    texts, rows = np.empty(len(windows), np.int64), np.empty(bounds[-1], np.int64)
    groups, count, row = [], 0, 0
    for wanted in range(1, LONGEST_WINDOW + 1):
        first = count
        for length, text, start in windows:
            if length == wanted:
                texts[count] = text
                for word in range(length):
                    rows[row + word] = start + word
                count, row = count + 1, row + length
        step = max(1, max_words // wanted)
        for window in range(first, count, step):
            groups.append((wanted, window, min(window + step, count), row - (count - window) * wanted))
    return texts, rows, groups
