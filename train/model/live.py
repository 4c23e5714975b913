"""Runs a PyTorch tagger behind the serving parser, so that training is measured by the decoder that serves."""

from pathlib import Path

import torch
from numpy.typing import NDArray

from model_store.bundle import Bundle
from model_store.encoder import Encoder
from model_store.labels import LABELS
from service.parser.parser import Parser
from train.model.network import Tagger


class _TorchSession:
    """The part of an onnxruntime session that the parser uses."""

    def __init__(self, model: Tagger) -> None:
        self._model = model

    def get_providers(self) -> list[str]:
        return []

    @torch.no_grad()
    def run(self, _outputs: list[str], inputs: dict[str, NDArray]) -> tuple[NDArray, NDArray]:
        device = self._model.transitions.device
        emissions, countries = self._model(
            **{name: torch.from_numpy(value).to(device) for name, value in inputs.items()}
        )
        return emissions.cpu().numpy(), countries.softmax(dim=1).cpu().numpy()


def live_parser(model: Tagger, encoder: Encoder) -> Parser:
    return Parser(Bundle(Path(), encoder, LABELS, model.transitions.detach().cpu().numpy(), {}), _TorchSession(model))
