"""Rewrites attention in a form that gives the same answers and suits a CPU: nothing is split or transposed by head."""

import copy
import math
from typing import cast

import torch
from torch import Tensor

from train.config import ModelConfig
from train.model.network import Block, Dense, Tagger

# Folding makes each head as wide as the model, so with more heads it would add products.
_MOST_HEADS = 2


class _FoldedBlock(Block):
    """The words themselves are the keys and values, whose weights have moved into the queries and the output."""

    def __init__(self, config: ModelConfig, block: Block) -> None:
        super().__init__(config)
        self.load_state_dict(block.state_dict())
        inward = torch.vstack([block.attention_in.weight, block.attention_in.bias])
        # Each is (heads, width + 1, width / heads), with the bias as its last row.
        queries, keys, values = inward.unflatten(1, (3, self.heads, -1)).permute(1, 2, 0, 3)
        # The keys' bias adds the same to every score of a query, so it changes nothing.
        asking = (queries @ keys[:, :-1].mT / math.sqrt(keys.shape[2])).transpose(0, 1).flatten(1)
        outward = values @ block.attention_out.weight.unflatten(0, (self.heads, -1))
        self.folded_in = _dense(asking[:-1], asking[-1])
        self.folded_out = _dense(outward[:, :-1].flatten(0, 1), block.attention_out.bias + outward[:, -1].sum(dim=0))
        del self.attention_in, self.attention_out

    def attend(self, words: Tensor, bias: Tensor) -> Tensor:
        texts, length, width = words.shape
        scores = self.folded_in(words).reshape(texts, length * self.heads, width) @ words.mT
        attended = (scores + bias.transpose(1, 2).reshape(1, -1, length)).softmax(-1) @ words
        return self.folded_out(attended.reshape(texts, length, self.heads * width))


def with_folded_attention(model: Tagger) -> Tagger:
    folded = copy.deepcopy(model)
    if model.config.heads <= _MOST_HEADS:
        folded.blocks = torch.nn.ModuleList(_FoldedBlock(model.config, cast(Block, block)) for block in model.blocks)
    return folded.eval()


def _dense(weight: Tensor, bias: Tensor) -> Dense:
    layer = Dense(*weight.shape)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer
