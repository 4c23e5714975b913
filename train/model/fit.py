"""Fits the tagger to a run's corpus, with checkpoints from which the same run goes on."""

import json
import math
import pickle
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch

from model_store.encoder import Encoder
from train.config import FitConfig
from train.corpus.records import thinned
from train.corpus.shards import read_shard, training_shards, validation_rows
from train.errors import TrainingError
from train.files import staged
from train.model.batches import Batch, noisy_batches
from train.model.live import live_parser
from train.model.network import Tagger
from train.model.optimiser import Optimiser, best_device
from train.progress import console, progress_bar
from train.quality.scoring import judge, summarise
from train.run import Run

Position = tuple[int, int]
"""How many shards have been read, and how many batches of the next."""

_MOST_VALIDATION_ROWS = 20_000


def fit(run: Run, corpus: Path) -> None:
    settings, encoder = run.config.fit, run.encoder()
    torch.manual_seed(settings.seed)
    model = Tagger(run.config.model, encoder).to(best_device())
    optimiser = Optimiser(model, settings)
    step, position = 0, (0, 0)
    if run.checkpoint.exists():
        saved = read_checkpoint(run.checkpoint)
        model.load_state_dict(saved["model"])
        for part, state in zip(optimiser.parts, saved["optimiser"], strict=True):
            part.load_state_dict(state)
        step, position = saved["step"], saved["position"]
    validation = thinned(validation_rows(corpus), _MOST_VALIDATION_ROWS)

    batches = _batches(training_shards(corpus), encoder, settings, position)
    with progress_bar(f"Fitting on {optimiser.device.type}", settings.steps, step) as advance:
        while step < settings.steps:
            started, rows, total_loss = time.monotonic(), 0, 0.0
            saved_step = step
            for step in range(saved_step + 1, min(saved_step + settings.checkpoint_steps, settings.steps) + 1):
                batch, position = next(batches)
                loss = optimiser.loss(batch.to(optimiser.device))
                optimiser.step(loss, step - 1)
                rows, total_loss = rows + len(batch.labels), total_loss + loss.item()
                if not math.isfinite(total_loss):
                    raise _diverged(run, step, saved_step)
                advance(1)
            if not all(value.isfinite().all() for value in model.parameters()):
                raise _diverged(run, step, saved_step)
            pace = {"step": step, "loss": total_loss / rows, "rows_per_second": rows / (time.monotonic() - started)}
            _log(run, pace | summarise(judge(live_parser(model, encoder), validation)))
            state = {"model": model.state_dict(), "optimiser": [part.state_dict() for part in optimiser.parts]}
            with staged(run.checkpoint) as draft:
                torch.save(state | {"step": step, "position": position}, draft)


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError as error:
        raise TrainingError(f"There is no checkpoint {path}. Run `waypost-train fit` first.") from error
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise TrainingError(f"The checkpoint {path} is damaged. Delete it to fit from the start.") from error


def _batches(
    shards: list[Path], encoder: Encoder, settings: FitConfig, start: Position
) -> Iterator[tuple[Batch, Position]]:
    """Endless batches, each with the position after it. A position alone decides all that follows."""
    for visit in count(start[0]):
        random = np.random.default_rng([settings.seed, visit])
        rows = [row for row in read_shard(shards[visit % len(shards)]) if set(settings.without).isdisjoint(row.tags)]
        batches = noisy_batches(rows, encoder, settings, random)
        for index in range(start[1] if visit == start[0] else 0, len(batches)):
            yield batches[index], (visit, index + 1)


def _diverged(run: Run, step: int, saved_step: int) -> TrainingError:
    last_good = f"The last good checkpoint is {run.checkpoint}, from step {saved_step}."
    return TrainingError(
        f"The loss is not finite at step {step}. {last_good if saved_step else 'There is no checkpoint yet.'} "
        "Try a lower learning_rate."
    )


def _log(run: Run, metrics: dict[str, Any]) -> None:
    with run.metrics.open("a", encoding="utf-8") as log:
        print(json.dumps(metrics), file=log)
    console.print(
        "Step {step}: loss {loss:.3f}, {right}% right, {town_lost}% of towns lost, "
        "{place_as_postcode}% of places read as postcodes, {rows_per_second:.0f} rows/s".format_map(metrics)
    )
