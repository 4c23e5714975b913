"""Evaluates an exported int8 model, and puts it in the place of another if it deserves that."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from model_store.bundle import FILES, MANIFEST
from service.parser.parser import Parser
from train.corpus.records import Row
from train.corpus.shards import validation_rows
from train.errors import TrainingError
from train.files import check_replaceable, staged
from train.quality.distance import resolved_distance
from train.quality.gates import check_gates, find_losses, load_gates
from train.quality.scoring import judge, right, summarise
from train.run import Run


def evaluate(bundle: Path, rows: Sequence[Row]) -> dict[str, Any]:
    parser = Parser.load(bundle, "cpu")
    # Each row takes the country of one far away in the list, so hints are as common as countries are.
    others = (rows[(index + len(rows) // 2) % len(rows)].country for index in range(len(rows)))
    wrong_hints = [other if other != row.country else None for row, other in zip(rows, others, strict=True)]
    return summarise(judge(parser, rows)) | {
        "right_with_wrong_hint": right(judge(parser, rows, wrong_hints)) if any(wrong_hints) else None,
        "resolved": resolved_distance(parser, rows),
    }


def promote(run: Run, target: Path) -> list[str]:
    """Replaces the bundle at `target` and returns the gates' findings, or raises with every reason not to."""
    check_replaceable(target)
    gates, rows = load_gates(run.gates), validation_rows(run.corpus)
    verdicts = judge(Parser.load(run.bundle, "cpu"), rows)
    summary = summarise(verdicts)
    outcomes = list(check_gates(gates, verdicts, summary))
    reasons = [outcome.finding for outcome in outcomes if not outcome.passed]
    if (target / MANIFEST).exists():
        reasons += find_losses(gates, summary, summarise(judge(Parser.load(target, "cpu"), rows)))
    if reasons:
        raise TrainingError("\n  ".join([f"{run.bundle} is not promoted:", *reasons]))
    with staged(target) as draft:
        draft.mkdir()
        for name in (MANIFEST, *FILES):
            shutil.copyfile(run.bundle / name, draft / name)
    return [outcome.finding for outcome in outcomes]
