"""Teaches a bundle a user's own rows, while holding it to its earlier answers on addresses from everywhere."""

import copy
from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from model_store.bundle import load_bundle
from model_store.encoder import Encoder
from service.parser.parser import Parser
from train.config import FitConfig, load_config
from train.corpus.build import generate_rows, vary
from train.corpus.records import Row
from train.errors import TrainingError
from train.files import check_replaceable
from train.model.batches import Batch, noisy_batches
from train.model.export import restore_model, write_bundle
from train.model.optimiser import Optimiser, best_device
from train.progress import progress_bar
from train.quality.report import table
from train.quality.scoring import judge, right
from train.steps import embedded_atlas

_GENERAL_ROWS_A_STEP = 100
_MOST_GENERAL_ROWS = 200_000
_HELD_OUT_EVERY = 10
_FEWEST_ROWS_TO_HOLD_OUT = 50
_OWN_BATCH_WORDS = 256
_OWN_ROWS_AT_ONCE = 2000
_LEARNING_RATE = 3e-4


def finetune(rows: Sequence[Row], base: Path, out: Path, steps: int) -> str:
    """Writes the bundle, and returns a table of its accuracy before and after."""
    check_replaceable(out)
    if out.resolve() == base.resolve():
        raise TrainingError(f"{out} is the bundle to start from. Name a new folder.")
    bundle, random = load_bundle(base), Random(1)
    settings = FitConfig(steps=steps, learning_rate=_LEARNING_RATE, weight_decay=0)
    corpus = load_config("small").corpus.model_copy(
        update={"rows": min(steps * _GENERAL_ROWS_A_STEP, _MOST_GENERAL_ROWS)}
    )
    general, general_test = _split([row for row, _ in generate_rows(corpus, embedded_atlas(), Path(), {})], random)
    own, own_test = _split(list({row.text: row for row in rows}.values()), random)

    model = restore_model(bundle).to(best_device())
    model.transitions.requires_grad_(False)
    teacher, student = Optimiser(copy.deepcopy(model), settings), Optimiser(model, settings)
    varied = (vary(row, random) for row in cycle(own))
    own_batches = _endless(varied, bundle.encoder, settings.model_copy(update={"batch_words": _OWN_BATCH_WORDS}))
    general_batches = _endless(cycle(general), bundle.encoder, settings, len(general))
    with progress_bar("Fine-tuning", steps) as advance:
        for step in range(steps):
            own_batch, general_batch = (next(batches).to(student.device) for batches in (own_batches, general_batches))
            student.step(student.loss(own_batch) + _drift(student, teacher, general_batch), step)
            advance(1)
    write_bundle(model.cpu(), bundle.encoder, general + own, out, bundle.training | {"fine_tuned_rows": len(own)})

    parsers = [Parser.load(folder, "cpu") for folder in (base, out)]
    tests = {"your rows, held out" if own_test else "your rows": own_test or own, "other addresses": general_test}
    figures = [[name, len(test), *(right(judge(parser, test)) for parser in parsers)] for name, test in tests.items()]
    return table(["percent right", "rows", "before", "after"], figures)


def _split(rows: list[Row], random: Random) -> tuple[list[Row], list[Row]]:
    random.shuffle(rows)
    held_out = len(rows) // _HELD_OUT_EVERY if len(rows) >= _FEWEST_ROWS_TO_HOLD_OUT else 0
    return rows[held_out:], rows[:held_out]


def _endless(
    rows: Iterator[Row], encoder: Encoder, fit: FitConfig, at_once: int = _OWN_ROWS_AT_ONCE
) -> Iterator[Batch]:
    return chain.from_iterable(
        noisy_batches(list(islice(rows, at_once)), encoder, fit, np.random.default_rng(seed)) for seed in count()
    )


def _drift(student: Optimiser, teacher: Optimiser, batch: Batch) -> Tensor:
    """How far the labels' and countries' probabilities have moved from the earlier model's."""
    with torch.no_grad():
        before = teacher.scores(batch)
    divergences = [
        torch.nn.functional.kl_div(new.log_softmax(-1), old.log_softmax(-1), reduction="sum", log_target=True)
        for new, old in zip(student.scores(batch), before, strict=True)
    ]
    return torch.stack(divergences).sum()
