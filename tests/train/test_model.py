import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch

from model_store.bundle import LEXICON, MANIFEST, SHIPPED_BUNDLE, TOKENIZER, load_bundle, write_manifest
from model_store.labels import LABELS
from model_store.word_batch import split_batch
from service.parser.crf import legal_moves
from service.parser.parser import Parser
from service.parser.session import graph_session
from tests.addresses import varied_addresses
from train.config import ModelConfig, load_config
from train.corpus.records import Row
from train.errors import TrainingError
from train.model import fit as fitting
from train.model.batches import plain_batches, word_labels
from train.model.export import restore_model, write_bundle
from train.model.folding import with_folded_attention
from train.model.live import live_parser
from train.model.loss import crf_loss
from train.model.network import Tagger
from train.run import Run


@pytest.fixture(scope="module")
def bundle():
    return load_bundle()


@pytest.fixture
def short_run(tiny_run, tmp_path):
    def start(name, **settings):
        config = load_config("tiny")
        fit = config.fit.model_copy(update={"steps": 12, "checkpoint_steps": 4} | settings)
        run = Run.start(tmp_path / name, config.model_copy(update={"fit": fit}))
        for path in (run.tokenizer, run.lexicon, run.countries):
            shutil.copy(tiny_run / path.name, path)
        return run

    return start


def spans(parser, texts):
    return [[span[:4] for span in parse.spans] for parse in parser.parse(texts)]


def test_words_take_the_label_of_their_span():
    rows = [Row("c/o Ann, 12 Old Mill", [("house_number", 9, 11), ("street", 12, 20)]), Row("Bath", [("street", 0, 4)])]
    labels = word_labels(rows, split_batch([row.text for row in rows]))
    assert [LABELS[label] for label in labels] == ["O", "O", "O", "B-house_number", "B-street", "I-street", "B-street"]


def test_the_loss_is_the_brute_force_likelihood():
    torch.manual_seed(1)
    edge, legal = len(LABELS), legal_moves(LABELS)
    emissions, transitions = torch.randn(1, 2, edge) * 3, torch.randn(edge + 1, edge + 1)
    scores = {
        (a, b): emissions[0, 0, a]
        + emissions[0, 1, b]
        + transitions[edge, a]
        + transitions[a, b]
        + transitions[b, edge]
        for a, b in product(range(edge), repeat=2)
        if legal[edge, a] and legal[a, b]
    }
    wanted = torch.stack(list(scores.values())).logsumexp(0) - scores[3, 4]
    assert crf_loss(emissions, transitions, torch.tensor([[3, 4]])).item() == pytest.approx(wanted.item(), rel=1e-4)


def test_the_shipped_model_is_restored_from_its_bundle(bundle):
    texts, fp16 = varied_addresses(500), Parser(bundle, graph_session(bundle, "fp16"))
    pairs = zip(spans(live_parser(restore_model(bundle), bundle.encoder), texts), spans(fp16, texts), strict=True)
    assert np.mean([restored == served for restored, served in pairs]) >= 0.99


def test_a_bundle_of_the_first_release_still_answers_and_restores(tmp_path):
    # The graphs are of a tiny untrained tagger that Waypost 0.1 exported.
    folder = shutil.copytree(Path(__file__).parent / "released", tmp_path / "bundle")
    for name in (TOKENIZER, LEXICON):
        shutil.copy(SHIPPED_BUNDLE / name, folder)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    write_manifest(folder, manifest["countries"], manifest["training"])
    released, texts = load_bundle(folder), varied_addresses(50)

    assert all(spans(Parser.load(folder, "cpu"), texts))
    parsers = live_parser(restore_model(released), released.encoder), Parser(released, graph_session(released, "fp16"))
    np.testing.assert_allclose(*(parser.parse(texts)[0].scores.emissions for parser in parsers), atol=0.2)


def test_folded_attention_gives_the_same_scores(bundle):
    model = restore_model(bundle)
    for batch in plain_batches([Row(text, []) for text in varied_addresses(30)], bundle.encoder, 100):
        torch.testing.assert_close(with_folded_attention(model)(*batch.inputs), model(*batch.inputs), atol=1e-3, rtol=0)


def test_film_starts_as_no_change(bundle):
    (batch,) = plain_batches([Row("12 Main St", [])], bundle.encoder, 100)
    with_film, without = (Tagger(ModelConfig(locale_film=on), bundle.encoder) for on in (True, False))
    without.load_state_dict(with_film.state_dict(), strict=False)
    assert torch.equal(with_film(*batch.inputs)[0], without(*batch.inputs)[0])


def test_the_other_side_of_every_switch_exports_and_restores(bundle, tmp_path):
    shipped = ModelConfig(**bundle.training["model"])
    switches = {name: not value for name, value in shipped if isinstance(value, bool)}
    # With this many heads, attention is exported unfolded.
    model, texts = Tagger(shipped.model_copy(update=switches | {"heads": 4}), bundle.encoder), varied_addresses(50)
    with torch.no_grad():
        for value in model.parameters():
            value += 0.05 * torch.randn_like(value) * value.requires_grad
    write_bundle(model, bundle.encoder, [Row(text, []) for text in texts], tmp_path / "bundle", {})
    restored = restore_model(load_bundle(tmp_path / "bundle"))
    for name, value in model.state_dict().items():
        # Within the rounding to seven bits. The pieces share their steps with the traits.
        largest = (model.traits.weight if name == "pieces.weight" else value).abs().max().item()
        torch.testing.assert_close(restored.state_dict()[name], value, atol=largest / 110, rtol=0)
    assert len(Parser.load(tmp_path / "bundle", "cpu").parse(texts)) == len(texts)


def test_a_resumed_fit_ends_where_an_unbroken_one_does(short_run, tiny_run, monkeypatch):
    unbroken, broken = short_run("unbroken"), short_run("broken")
    fitting.fit(unbroken, tiny_run / "corpus")
    step = fitting.Optimiser.step

    def interrupted(optimiser, loss, number):
        if number == 6:
            raise KeyboardInterrupt
        step(optimiser, loss, number)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting.Optimiser, "step", interrupted)
        fitting.fit(broken, tiny_run / "corpus")
    assert fitting.read_checkpoint(broken.checkpoint)["step"] == 4
    fitting.fit(broken, tiny_run / "corpus")
    torch.testing.assert_close(*(fitting.read_checkpoint(run.checkpoint)["model"] for run in (broken, unbroken)))


def test_a_loss_that_is_not_finite_names_the_last_good_checkpoint(short_run, tiny_run):
    run = short_run("run", steps=4)
    fitting.fit(run, tiny_run / "corpus")
    reckless = run.config.fit.model_copy(update={"steps": 12, "learning_rate": 1e30})
    with pytest.raises(TrainingError, match=r"not finite at step \d+. The last good checkpoint is .*, from step 4"):
        fitting.fit(Run(run.folder, run.config.model_copy(update={"fit": reckless})), tiny_run / "corpus")
    assert all(value.isfinite().all() for value in fitting.read_checkpoint(run.checkpoint)["model"].values())
