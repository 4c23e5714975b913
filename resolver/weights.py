"""Reads the ranking's weights. `weights.toml` says what each one means."""

import tomllib
from collections.abc import Mapping, Sequence
from operator import mul
from pathlib import Path
from typing import NamedTuple

WEIGHTS_FILE = Path(__file__).with_name("weights.toml")

Terms = dict[str, float]


class Weights(NamedTuple):
    terms: Mapping[str, float]
    confidence: Mapping[str, float]
    reach: Mapping[str, Sequence[float]]


def load_weights(path: Path = WEIGHTS_FILE) -> Weights:
    return Weights(**tomllib.loads(path.read_text(encoding="utf-8")))


def weigh(terms: Terms, weights: Mapping[str, float]) -> float:
    return sum(map(mul, map(weights.__getitem__, terms), terms.values()))
