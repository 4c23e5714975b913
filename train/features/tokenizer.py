"""Trains the SentencePiece model that cuts a folded word into pieces."""

import io
from collections import Counter
from collections.abc import Iterable

from sentencepiece import SentencePieceTrainer

from model_store.encoder import NO_PIECE
from model_store.text.folding import fold
from model_store.text.words import split_words
from train.errors import TrainingError

# Counts are flattened, so that rare scripts and rare countries' street words also earn pieces.
_COUNT_POWER = 0.8
_LONGEST_WORD = 40
_LEAST_LETTER_COUNT = 2
_BYTES_AND_SPECIALS = 260


def train_tokenizer(texts: Iterable[str], letter_samples: Iterable[str], pieces: int) -> bytes:
    """The serialised model, with at most `pieces` pieces.

    `letter_samples` only lend their letters, since a corpus may hold too few rows in a script to show them all.
    """
    words: Counter[str] = Counter()
    for word, count in Counter(word for text in texts for word in split_words(text)).items():
        words[fold(word)] += count
    letters = Counter(letter for sample in letter_samples for letter in fold(sample) if letter > "~")
    words.update(letter for letter, count in letters.items() if count >= _LEAST_LETTER_COUNT)
    if (least := len(set("".join(words))) + _BYTES_AND_SPECIALS) > pieces:
        raise TrainingError(f"The letters of all scripts alone need {least} pieces. Raise model.pieces from {pieces}.")
    lines = (f"{word}\t{round(count**_COUNT_POWER)}" for word, count in words.items() if 0 < len(word) <= _LONGEST_WORD)
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=lines,
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=pieces,
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        split_digits=True,
        # Unspaced scripts have a word for each character, so a mark for the start of a word would double their pieces.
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
