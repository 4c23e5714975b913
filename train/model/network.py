"""The tagger: a small transformer over whole words, with a head for labels and one for the country."""

import math

import torch
from torch import Tensor, nn

from model_store.encoder import LONGEST_WINDOW, PIECES_PER_WORD, TRAITS_PER_WORD, Encoder
from model_store.labels import LABELS
from model_store.lexicon import COUNTRY_SLOTS, EVIDENCE_BITS
from train.config import ModelConfig

_TRAIT_WIDTH = 12
_FARTHEST_OFFSET = 12
# Pieces start small, so that one which training never meets says nothing.
_PIECE_SPREAD = 0.05
_TRAIT_SPREAD = 0.3


class Dense(nn.Module):
    """A linear layer whose weight lies as ONNX wants it, so that the graph keeps every parameter under its name."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * gain / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return rows @ self.weight + self.bias


class Block(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.attention_norm = nn.LayerNorm(config.width)
        self.attention_in = Dense(config.width, 3 * config.width)
        self.attention_out = Dense(config.width, config.width, gain=0.5)
        # Each head starts with its own reach.
        distances = torch.arange(-_FARTHEST_OFFSET, _FARTHEST_OFFSET + 1).abs()
        self.offset_bias = nn.Parameter(-distances[:, None] * 0.5 ** torch.arange(config.heads))
        self.feed_norm = nn.LayerNorm(config.width)
        self.feed_in = Dense(config.width, config.feed_forward)
        self.feed_out = Dense(config.feed_forward, config.width, gain=0.5)

    def forward(self, states: Tensor, offsets: Tensor) -> Tensor:
        states = states + self.attend(self.attention_norm(states), nn.functional.embedding(offsets, self.offset_bias))
        return states + self.feed_out(self.feed_in(self.feed_norm(states)).relu())

    def attend(self, words: Tensor, bias: Tensor) -> Tensor:
        """`bias` is (words, words, heads)."""
        texts, length, width = words.shape
        heads = self.attention_in(words).reshape(texts, length, 3 * self.heads, width // self.heads).transpose(1, 2)
        queries, keys, values = heads.split(self.heads, dim=1)
        # Tiny batched products are faster in fp32 than in bf16.
        with torch.autocast(words.device.type, enabled=False):
            scores = queries.float() @ keys.float().transpose(2, 3) / math.sqrt(width // self.heads)
            attended = (scores + bias.permute(2, 0, 1)).softmax(-1) @ values.float()
        return self.attention_out(attended.transpose(1, 2).reshape(texts, length, width))


class Tagger(nn.Module):
    """Takes texts of equal length."""

    def __init__(self, config: ModelConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        # The anchor's bits come first. Without the lexicon they are all the evidence that is left.
        self.evidence_bits = slice(
            0 if config.postcode_anchor else COUNTRY_SLOTS, EVIDENCE_BITS if config.lexicon else COUNTRY_SLOTS
        )
        evidence_width = self.evidence_bits.stop - self.evidence_bits.start
        self.pieces = _embedding(encoder.tokenizer.vocab_size(), config.piece_width, _PIECE_SPREAD)
        self.traits = _embedding(encoder.trait_count, _TRAIT_WIDTH, _TRAIT_SPREAD)
        inputs = PIECES_PER_WORD * config.piece_width + TRAITS_PER_WORD * _TRAIT_WIDTH + evidence_width
        self.word = Dense(inputs, config.width, gain=3.0)
        self.neighbours = Dense(3 * config.width, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(config.width)
        self.locale = Dense(config.width, len(encoder.countries))
        self.film = Dense(config.width, 2 * config.width, gain=0.0) if config.locale_film else None
        self.labels = Dense(config.width, len(LABELS))
        self.transitions = nn.Parameter(torch.zeros(len(LABELS) + 1, len(LABELS) + 1), config.learned_crf)
        positions = torch.arange(LONGEST_WINDOW, dtype=torch.int32)
        offsets = (positions - positions[:, None]).clamp(-_FARTHEST_OFFSET, _FARTHEST_OFFSET) + _FARTHEST_OFFSET
        self.offsets = nn.Buffer(offsets, persistent=False)

    def forward(self, pieces: Tensor, traits: Tensor, evidence: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's label scores, and each text's country scores."""
        length, width = pieces.shape[1], self.config.width
        parts = [
            self.pieces(pieces).flatten(2),
            self.traits(traits).flatten(2),
            evidence[..., self.evidence_bits].float(),
        ]
        states = self.word(torch.cat(parts, dim=2))

        padded = nn.functional.pad(states.relu(), (0, 0, 1, 1))
        window = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=2)
        states = states + self.neighbours(window)

        offsets = self.offsets.narrow(0, 0, length).narrow(1, 0, length)
        for block in self.blocks:
            states = block(states, offsets)
        states = self.norm(states)

        summary = states.mean(dim=1)
        if self.film:
            change = self.film(summary)[:, None]
            states = states * (1 + change[..., :width]) + change[..., width:]
        return self.labels(states).float(), self.locale(summary).float()


def _embedding(count: int, width: int, spread: float) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(count, width) * spread, freeze=False)
