"""Trains the SentencePiece model that cuts a folded word into pieces."""

import io
from collections import Counter
from collections.abc import Iterable

from sentencepiece import SentencePieceTrainer

from model_store.encoder import NO_PIECE
from model_store.text.folding import fold
from model_store.text.words import split_words

# Counts are flattened, so that rare scripts and rare countries' street words also earn pieces.
_COUNT_POWER = 0.8
_CHARACTER_COVERAGE = 0.9999
_LONGEST_WORD = 40


def train_tokenizer(texts: Iterable[str], pieces: int) -> bytes:
    """The serialised model, with at most `pieces` pieces."""
    folded: Counter[str] = Counter()
    for word, count in Counter(word for text in texts for word in split_words(text)).items():
        folded[fold(word)] += count
    # Unspaced scripts have a word for each character, so a piece for the start of a word would only double them.
    lines = (
        f"{word}\t{round(count**_COUNT_POWER)}" for word, count in folded.items() if 0 < len(word) <= _LONGEST_WORD
    )
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=lines,
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=pieces,
        hard_vocab_limit=False,
        character_coverage=_CHARACTER_COVERAGE,
        byte_fallback=True,
        split_digits=True,
        add_dummy_prefix=False,
        normalization_rule_name="identity",
        pad_id=NO_PIECE,
        unk_id=NO_PIECE + 1,
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()
