"""One training step: the loss, mixed precision, and the learning rate's schedule."""

from typing import Any

import torch
from torch import Tensor

from train.config import FitConfig
from train.model.batches import UNKNOWN_COUNTRY, Batch
from train.model.loss import crf_loss
from train.model.muon import Muon
from train.model.network import Dense, Tagger

_COUNTRY_WEIGHT = 0.3
# Most pieces are seen seldom, so they must learn more from each sighting.
_PIECE_PACE = 7
_WARM_UP_SHARE = 0.02
_LONGEST_GRADIENT = 2.0
_TYPICAL_WORDS_IN_A_ROW = 8


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Optimiser:
    """Muon for the hidden layers, which learns more from each row than AdamW does, and AdamW for the rest."""

    def __init__(self, model: Tagger, fit: FitConfig) -> None:
        self.device = model.transitions.device
        self._model = model
        self._fit = fit
        self._bf16 = _is_fast_in_bf16(self.device)
        hidden = [
            layer.weight
            for part in (model.word, model.neighbours, model.blocks)
            for layer in part.modules()
            if isinstance(layer, Dense)
        ]
        rest = [
            value for value in model.parameters() if all(value is not other for other in (*hidden, model.pieces.weight))
        ]
        pieces: dict[str, Any] = {
            "params": [model.pieces.weight],
            "pace": _PIECE_PACE,
            "weight_decay": fit.weight_decay / _PIECE_PACE,
        }
        self.parts = (
            torch.optim.AdamW([pieces, {"params": rest}], betas=(0.9, 0.98), weight_decay=0, fused=True),
            Muon(hidden, fit.weight_decay),
        )

    def scores(self, batch: Batch) -> tuple[Tensor, Tensor]:
        # A CPU compiles its bf16 kernels anew for each size of batch, which only pays for the sizes that come again.
        is_full = batch.labels.numel() + batch.labels.shape[1] > self._fit.batch_words
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bf16 and (is_full or batch.labels.is_cuda)):
            return self._model(*batch.inputs)

    def loss(self, batch: Batch) -> Tensor:
        """The sum over the batch's rows."""
        emissions, countries = self.scores(batch)
        country_loss = torch.nn.functional.cross_entropy(
            countries, batch.countries, ignore_index=UNKNOWN_COUNTRY, reduction="sum"
        )
        return crf_loss(emissions, self._model.transitions, batch.labels).sum() + _COUNTRY_WEIGHT * country_loss

    def step(self, loss: Tensor, number: int) -> None:
        progress = number / self._fit.steps
        rate = self._fit.learning_rate * min((progress + 1 / self._fit.steps) / _WARM_UP_SHARE, 1 - progress)
        # Batches differ in their number of rows. A fixed divisor gives every row the same weight.
        (loss * _TYPICAL_WORDS_IN_A_ROW / self._fit.batch_words).backward()
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), _LONGEST_GRADIENT, foreach=True)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate * group.get("pace", 1)
            part.step()
            part.zero_grad()


def _is_fast_in_bf16(device: torch.device) -> bool:
    """Hardware without bf16 instructions emulates them, at a fraction of fp32's speed."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
