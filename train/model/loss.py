"""The CRF's negative log-likelihood. It stays in fp32, since it diverges in bf16."""

import torch
from torch import Tensor

from model_store.labels import LABELS
from service.parser.crf import legal_moves

_LEGAL = torch.from_numpy(legal_moves(LABELS))
_EDGE = len(LABELS)
# Keeps a sum above zero when only an illegal label has a score worth anything.
_LEAST_POTENTIAL = -40.0


def crf_loss(emissions: Tensor, transitions: Tensor, labels: Tensor) -> Tensor:
    """One loss for each text. `emissions` is (texts, words, labels) and `labels` is (texts, words)."""
    peaks = emissions.detach().amax(dim=2, keepdim=True)
    scores = emissions - peaks
    path = torch.nn.functional.pad(labels, (1, 1), value=_EDGE)
    moves = transitions.flatten().index_select(0, (path[:, :-1] * (_EDGE + 1) + path[:, 1:]).flatten())
    gold = scores.gather(2, labels[..., None]).sum(dim=(1, 2)) + moves.view(len(labels), -1).sum(dim=1)

    # The forward algorithm on probabilities, rescaled at each word, needs one small product a step.
    weights = transitions.exp() * _LEGAL.to(transitions.device)
    onward, reaching, totals = weights[:_EDGE], weights[_EDGE:], []
    for potentials in scores.clamp(min=_LEAST_POTENTIAL).exp().unbind(dim=1):
        paths = reaching[:, :_EDGE] * potentials
        totals.append(paths.detach().sum(dim=1, keepdim=True))
        reaching = (paths / totals[-1]) @ onward
    return torch.cat([*totals, reaching[:, _EDGE:]], dim=1).log().sum(dim=1) - gold
