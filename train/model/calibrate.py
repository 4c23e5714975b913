"""Scales the tagger's scores so that its confidence matches how often it is right. No parse changes."""

from collections.abc import Sequence

import torch

from model_store.encoder import Encoder
from train.corpus.records import Row, thinned
from train.model.batches import plain_batches
from train.model.loss import crf_loss
from train.model.network import Tagger

_TEMPERATURES = [0.8 + 0.05 * step for step in range(17)]
_BATCH_WORDS = 16_384
_MOST_ROWS = 20_000


@torch.no_grad()
def calibrate(model: Tagger, encoder: Encoder, rows: Sequence[Row]) -> float:
    """Folds the temperature under which the held-out `rows` are likeliest into the model, and returns it."""
    batches = plain_batches(thinned(rows, _MOST_ROWS), encoder, _BATCH_WORDS)
    scored = [(model(*batch.inputs)[0], batch.labels) for batch in batches]

    def loss(heat: float) -> float:
        return sum(crf_loss(scores / heat, model.transitions / heat, labels).sum().item() for scores, labels in scored)

    temperature = min(_TEMPERATURES, key=loss)
    for scores in (model.labels.weight, model.labels.bias, model.transitions):
        scores.div_(temperature)
    return round(temperature, 2)
