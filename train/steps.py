"""The steps from a config to a bundle. Each keeps what an earlier call finished."""

import gc
from functools import cache
from pathlib import Path

from resolver.embedded import read_places, read_postcodes
from train.corpus.atlas import Atlas
from train.corpus.build import Tally, build_corpus
from train.corpus.shards import read_table, training_shards, validation_rows
from train.features.lexicon import build_lexicon
from train.features.tokenizer import train_tokenizer
from train.files import staged
from train.model.calibrate import calibrate
from train.model.export import write_bundle
from train.model.fit import read_checkpoint
from train.model.network import Tagger
from train.progress import console
from train.run import Run

_TOKENIZER_SHARDS = 10


@cache
def embedded_atlas() -> Atlas:
    console.print("Reading the gazetteer")
    # Millions of tuples that stay for good: collecting would scan them again and again.
    gc.disable()
    atlas = Atlas(read_places(), read_postcodes())
    gc.freeze()
    gc.enable()
    return atlas


def make_corpus(run: Run, data: Path) -> None:
    if run.corpus.exists():
        return
    for name, tally in build_corpus(run.config.corpus, embedded_atlas(), data, run.corpus).items():
        report_rejections(name, tally)


def report_rejections(source: str, tally: Tally) -> None:
    if tally.rejected:
        console.print(f"{source}: rejected {tally.rejected.total()} of {tally.read} rows: {tally.reasons}")


def make_features(run: Run) -> None:
    if run.tokenizer.exists():
        return
    shards, atlas = training_shards(run.corpus)[:_TOKENIZER_SHARDS], embedded_atlas()
    console.print("Building the lexicon")
    build_lexicon(atlas).save(run.lexicon)
    run.countries.write_text("\n".join(sorted(atlas.countries)), encoding="utf-8")
    console.print("Training the tokenizer")
    texts = (text for shard in shards for text in read_table(shard)["text"].to_pylist())
    names = (name.text for place in atlas.places.values() for name in place.names if not name.text.isascii())
    with staged(run.tokenizer) as draft:
        draft.write_bytes(train_tokenizer(texts, names, run.config.model.pieces))


def make_bundle(run: Run, corpus: Path) -> None:
    encoder, checkpoint = run.encoder(), read_checkpoint(run.checkpoint)
    model = Tagger(run.config.model, encoder)
    model.load_state_dict(checkpoint["model"])
    rows = validation_rows(corpus)
    console.print("Exporting")
    training = {
        "rows": run.config.corpus.rows,
        "fit": run.config.fit.model_dump() | {"steps": checkpoint["step"]},
        "temperature": calibrate(model, encoder, rows),
    }
    write_bundle(model, encoder, rows, run.bundle, training)
    console.print(f"Wrote {run.bundle}. Serve it with `waypost serve --model {run.bundle}`.")
