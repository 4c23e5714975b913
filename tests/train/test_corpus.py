import json
import re
from collections import Counter
from itertools import accumulate, pairwise
from random import Random

import pyarrow.parquet as pq
import pytest

from model_store.labels import TAGS
from model_store.text.words import split_with_gaps
from train.config import BUILT_IN, CorpusConfig, load_config
from train.corpus.build import REPORT, build_corpus, is_held_out
from train.corpus.grammar import Grammar, Scope, rules
from train.corpus.shards import read_shard, training_shards, validation_rows
from train.errors import TrainingError

STREETS = [
    f"{first}{second}" for first in ("Ash", "Elm", "Oak", "Fir", "Yew") for second in ("by", "ton", "ley", "ford")
]


@pytest.fixture
def build(tmp_path, atlas):
    lines = [f"{number},{name} Street,Burlington" for number, name in enumerate(STREETS, 1)]
    (tmp_path / "streets.csv").write_text("\n".join(["NUMBER,STREET,CITY", *lines, "1,,", "2,Elm & Oak,Burlington"]))

    def build(name="corpus", **settings):
        own = {"kind": "openaddresses", "path": "streets.csv", "country": "US", "weight": 3}
        sources = [own, {"kind": "gazetteer", "country": "DE", "weight": 1}]
        config = CorpusConfig(**{"rows": 1200, "validation_share": 0.3, "sources": sources} | settings)
        build_corpus(config, atlas, tmp_path, tmp_path / name)
        return [row for shard in training_shards(tmp_path / name) for row in read_shard(shard)]

    return build


def test_a_seed_decides_the_rows(build):
    assert build("first") == build("again") != build("other", seed=2)


def test_weights_decide_each_sources_share(build, tmp_path):
    countries = Counter(row.country for row in build() + validation_rows(tmp_path / "corpus"))
    assert countries["US"] / countries["DE"] == pytest.approx(3, rel=0.05)


def test_rejected_rows_are_counted_by_reason(build, tmp_path):
    build()
    report = json.loads((tmp_path / "corpus" / REPORT).read_text())["streets.csv"]
    assert report == {"read": 22, "rejected": {"no street or town": 1, "street holds other parts": 1}}


def test_no_street_is_on_both_sides_of_the_split(build, tmp_path):
    def streets(rows):
        named = {row.text[start:end].title() for row in rows for tag, start, end in row.spans if tag == "street"}
        return named & set(STREETS)

    training, validation = streets(build()), streets(validation_rows(tmp_path / "corpus"))
    assert training and validation and training.isdisjoint(validation)


def test_spellings_of_one_street_fall_on_one_side():
    for name in STREETS:
        assert len({is_held_out(street, 0.5) for street in (f"N {name} St", f"{name.upper()} STREET", name)}) == 1


def test_kept_out_texts_never_enter(build, tmp_path):
    texts = [row.text for row in build("all")[:50]]
    (tmp_path / "eval.jsonl").write_text("\n".join(json.dumps({"text": text.upper()}) for text in texts))
    assert {row.text for row in build(keep_out=["eval.jsonl"])}.isdisjoint(texts)


def test_a_failed_build_leaves_nothing(build, tmp_path):
    (tmp_path / "streets.csv").write_text("NUMBER,STREET\n1,\n")
    with pytest.raises(TrainingError, match=r"streets.csv has no usable row: no street or town \(1\)"):
        build()
    assert [path.name for path in tmp_path.iterdir()] == ["streets.csv"]


def test_a_shard_of_another_format_is_refused(build, tmp_path):
    build()
    (shard,) = training_shards(tmp_path / "corpus")
    pq.write_table(pq.read_table(shard).replace_schema_metadata({"waypost_corpus_version": "9"}), shard)
    with pytest.raises(TrainingError, match="corpus format 9"):
        read_shard(shard)


def test_generated_rows_feed_every_tag_and_cut_no_word(tiny_run):
    rows = read_shard(training_shards(tiny_run / "corpus")[0])
    assert {tag for row in rows for tag in row.tags} == set(TAGS)
    assert all(first[2] <= second[1] for row in rows for first, second in pairwise(row.spans))
    cutting = [
        row
        for row in rows
        if not {edge for span in row.spans for edge in span[1:]} <= set(accumulate(map(len, split_with_gaps(row.text))))
        and any(row.text[edge - 1 : edge + 1].isalnum() for span in row.spans for edge in span[1:] if edge)
    ]
    assert len(cutting) < len(rows) / 200


def test_every_pattern_expands():
    grammar = Grammar(Random(1), lambda symbol, _: symbol.upper())
    for symbol, patterns in rules().items():
        for key in patterns:
            language, _, country = key.partition("_")
            scope = Scope("en", key) if key.isupper() else Scope(language, country)
            assert not any(re.search(r"[\[\]{}|]|\d\*", grammar.phrase(symbol, scope)) for _ in range(30))


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.toml")), ids=lambda path: path.stem)
def test_built_in_configs_are_valid(path):
    assert load_config(path.stem).corpus.sources


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("extends = 'tiny'\n[model]\nwidht = 8", "model.widht"),
        ("[model", "Cannot read"),
        ("extends = 'own.toml'", "itself"),
    ],
)
def test_a_bad_config_names_the_cause(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(TrainingError, match=cause):
        load_config(str(tmp_path / "own.toml"))
