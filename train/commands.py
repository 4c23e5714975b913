"""The steps of `waypost-train` as commands."""

import json
from pathlib import Path
from typing import Annotated

import torch
import typer

from model_store.bundle import SHIPPED_BUNDLE
from train import steps
from train.adapters.labelled import read_labelled
from train.config import load_config
from train.corpus.build import Tally
from train.corpus.records import Row
from train.corpus.shards import validation_rows
from train.finetune import finetune as finetune_bundle
from train.model.fit import fit as fit_model
from train.options import ConfigName, DataFolder
from train.progress import console
from train.quality import ablation, promotion
from train.quality.gates import load_gates
from train.quality.report import summary_tables
from train.ranking import commands as ranking
from train.run import Run

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ranking.app, name="ranking")

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")]
GatesFile = Annotated[Path | None, typer.Option(help="Gates to hold the run to, in place of the built-in ones.")]
Country = Annotated[str, typer.Option(help="The ISO code of rows that have no country_code.")]
Steps = Annotated[int, typer.Option("--steps", min=1, help="Training steps.")]


@app.callback()
def options(
    threads: Annotated[int | None, typer.Option(min=1, help="CPU threads. Default: every core.")] = None,
) -> None:
    """Rebuilds Waypost's model, or teaches it your own addresses."""
    if threads:
        torch.set_num_threads(threads)


@app.command(name="all")
def all_steps(
    folder: RunFolder, config: ConfigName = "small", data: DataFolder = Path(), gates: GatesFile = None
) -> None:
    """Corpus, tokenizer, fit and export. Run it again to go on after an interruption."""
    corpus(folder, config, data, gates)
    tokenizer(folder)
    fit(folder)
    export(folder)


@app.command()
def corpus(folder: RunFolder, config: ConfigName = "small", data: DataFolder = Path(), gates: GatesFile = None) -> None:
    """Starts a run and writes its labelled rows."""
    if gates:
        load_gates(gates)
    steps.make_corpus(Run.start(folder, load_config(config), gates), data)


@app.command()
def tokenizer(folder: RunFolder) -> None:
    """Trains the tokenizer and builds the lexicon."""
    steps.make_features(Run.open(folder))


@app.command()
def fit(folder: RunFolder) -> None:
    """Fits the model, from the last checkpoint if there is one."""
    run = Run.open(folder)
    fit_model(run, run.corpus)


@app.command()
def export(folder: RunFolder) -> None:
    """Writes the last checkpoint as RUN/bundle."""
    run = Run.open(folder)
    steps.make_bundle(run, run.corpus)


@app.command()
def evaluate(
    source: Annotated[Path, typer.Argument(metavar="RUN|ROWS", help="A run's folder, or labelled JSON lines.")],
    model: Annotated[Path | None, typer.Option(help="A bundle. Default: the run's, or the shipped one.")] = None,
    country: Country = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Measures the int8 model on a run's validation rows or on your own."""
    if source.is_dir():
        run = Run.open(source)
        summary = promotion.evaluate(model or run.bundle, validation_rows(run.corpus))
    else:
        summary = promotion.evaluate(model or SHIPPED_BUNDLE, _own_rows(source, country))
    print(json.dumps(summary) if as_json else summary_tables(summary))


@app.command()
def promote(
    folder: RunFolder, to: Annotated[Path, typer.Option(help="The bundle to replace.")] = SHIPPED_BUNDLE
) -> None:
    """Ships the run's bundle, if it passes the run's gates and is nowhere clearly worse than the one in place."""
    print(*promotion.promote(Run.open(folder), to), f"Promoted to {to}.", sep="\n")


@app.command()
def ablate(folder: RunFolder, step_count: Steps = 5000) -> None:
    """Fits variants with one switch or one kind of row changed, and prints their table."""
    print(ablation.ablate(Run.open(folder), step_count))


@app.command()
def finetune(
    rows: Annotated[Path, typer.Argument(help="Labelled JSON lines.")],
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")],
    model: Annotated[Path, typer.Option(help="The bundle to start from.")] = SHIPPED_BUNDLE,
    country: Country = "",
    step_count: Steps = 600,
) -> None:
    """Teaches a bundle your own rows."""
    print(finetune_bundle(_own_rows(rows, country), model, out, step_count))
    console.print(f"Wrote {out}. Serve it with `waypost serve --model {out}`.")


def _own_rows(path: Path, country: str) -> list[Row]:
    tally = Tally()
    rows = [row for row in tally.usable(str(path), read_labelled(path, country)) if isinstance(row, Row)]
    steps.report_rejections(str(path), tally)
    return rows
