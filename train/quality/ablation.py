"""Fits variants of a run on its corpus, each with one thing changed, and tabulates them."""

import shutil
from typing import Any

from service.parser.parser import Parser
from train.corpus.shards import validation_rows
from train.model.fit import fit
from train.progress import console
from train.quality.report import table
from train.quality.scoring import judge, summarise
from train.run import Run
from train.steps import make_bundle

_SHOWN_LOCALES = 8
_SHOWN_TAGS = ("street", "locality")
_SWITCHES = ("learned_crf", "postcode_anchor", "lexicon", "locale_film")
_LEFT_OUT = {"unit": ("unit",), "box": ("po_box",), "affix": ("street_prefix", "street_suffix")}


def ablate(run: Run, steps: int) -> str:
    """The table. Variants that are finished are not fitted again."""
    run.encoder()  # a run that is not ready is refused before anything is written
    rows = validation_rows(run.corpus)
    summaries = {}
    for name, (model_changes, fit_changes) in _variants(run).items():
        console.print(f"Variant: {name}")
        changes = {
            "model": run.config.model.model_copy(update=model_changes),
            "fit": run.config.fit.model_copy(update=fit_changes | {"steps": steps}),
        }
        variant = Run.start(
            run.folder / f"ablation-{steps}" / name.replace(" ", "-"), run.config.model_copy(update=changes)
        )
        if not variant.bundle.exists():
            for shared in (run.lexicon, run.countries, run.tokenizer):
                shutil.copy(shared, variant.folder)
            fit(variant, run.corpus)
            make_bundle(variant, run.corpus)
        summaries[name] = summarise(judge(Parser.load(variant.bundle, "cpu"), rows))
    return _table(summaries)


def _variants(run: Run) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    flipped = {switch: not getattr(run.config.model, switch) for switch in _SWITCHES}
    model = run.config.model
    narrow = {"width": model.width * 2 // 3 // model.heads * model.heads, "feed_forward": model.feed_forward * 2 // 3}
    return (
        {"as configured": ({}, {})}
        | {f"{'with' if on else 'without'} {switch}": ({switch: on}, {}) for switch, on in flipped.items()}
        | {f"width {narrow['width']}": (narrow, {})}
        | {f"without {kind} rows": ({}, {"without": tags}) for kind, tags in _LEFT_OUT.items()}
    )


def _table(summaries: dict[str, dict[str, Any]]) -> str:
    sizes = {code: locale["rows"] for code, locale in next(iter(summaries.values()))["locales"].items()}
    locales = sorted(sizes.keys() - {"none"}, key=lambda code: (-sizes[code], code))[:_SHOWN_LOCALES]
    rows = {
        name: [summary["right"]]
        + [summary["locales"][code]["right"] for code in locales]
        + [summary["tags"][tag]["f1"] for tag in _SHOWN_TAGS]
        for name, summary in summaries.items()
    }
    header = ["variant", "all", *locales, *(f"`{tag}` F1" for tag in _SHOWN_TAGS)]
    return table(header, [[name, *(f"{figure:.1f}" for figure in figures)] for name, figures in rows.items()])
