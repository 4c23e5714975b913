"""Turns corpus rows into training batches, through the encoder that serves."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model_store.encoder import NO_PIECE, Encoded, Encoder
from model_store.labels import LABEL_IDS, OUTSIDE
from model_store.word_batch import WordBatch
from train.config import FitConfig
from train.corpus.records import Row

UNKNOWN_COUNTRY = -100

# Most callers send no hint, and some send a wrong one.
_HINTS = {"none": 0.8, "right": 0.15, "wrong": 0.05}


class Batch(NamedTuple):
    pieces: Tensor
    traits: Tensor
    evidence: Tensor
    labels: Tensor
    countries: Tensor

    @property
    def inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        return self[:3]

    def to(self, device: torch.device) -> Self:
        return type(self)(*(tensor.to(device, non_blocking=True) for tensor in self))


def plain_batches(rows: Sequence[Row], encoder: Encoder, words: int) -> list[Batch]:
    """The rows as serving sees them."""
    return _batches(rows, encoder.encode([row.text for row in rows]), encoder, words)


def noisy_batches(rows: Sequence[Row], encoder: Encoder, fit: FitConfig, random: np.random.Generator) -> list[Batch]:
    """Shuffled, with hints, and with some words and some evidence hidden, so that the model leans on neither alone."""
    rows = [rows[index] for index in random.permutation(len(rows))]
    kinds = random.choice(list(_HINTS), len(rows), p=list(_HINTS.values())).tolist()
    # Wrong hints name countries as often as right ones do, so a hint's rarity says nothing.
    hints = [
        None if kind == "none" else rows[index - (kind == "wrong")].country or None for index, kind in enumerate(kinds)
    ]
    encoded = encoder.encode([row.text for row in rows], hints)

    lengths = np.diff(encoded.words.bounds)
    hidden_words = random.random((len(encoded.pieces), 1)) < fit.word_dropout
    hidden_evidence = (random.random(len(rows)) < fit.evidence_dropout).repeat(lengths)[:, None]
    encoded = encoded._replace(
        pieces=np.where(hidden_words, NO_PIECE, encoded.pieces), evidence=np.where(hidden_evidence, 0, encoded.evidence)
    )
    batches = _batches(rows, encoded, encoder, fit.batch_words)
    return [batches[index] for index in random.permutation(len(batches))]


def word_labels(rows: Sequence[Row], words: WordBatch) -> NDArray[np.int64]:
    """Each word's BIO label: that of the span in which it starts."""
    stride = max(len(row.text) for row in rows) + 1
    spans = [(-1, -1, OUTSIDE)] + [
        (index * stride + start, index * stride + end, LABEL_IDS[f"B-{tag}"])
        for index, row in enumerate(rows)
        for tag, start, end in row.spans
    ]
    starts, ends, begin_labels = np.array(spans).T
    positions = (np.arange(len(rows)) * stride).repeat(np.diff(words.bounds)) + words.starts
    span = starts.searchsorted(positions, side="right") - 1
    continues = np.diff(span, prepend=-1) == 0
    return np.where(positions < ends[span], begin_labels[span] + continues, OUTSIDE)


def _batches(rows: Sequence[Row], encoded: Encoded, encoder: Encoder, words: int) -> list[Batch]:
    labels = word_labels(rows, encoded.words)
    country_ids = {code: index for index, code in enumerate(encoder.countries)}
    countries = np.array([country_ids.get(row.country, UNKNOWN_COUNTRY) for row in rows])
    return [
        Batch(*map(torch.from_numpy, (*encoded.inputs(positions).values(), labels[positions], countries[texts])))
        for texts, positions in encoded.groups(words)
    ]
