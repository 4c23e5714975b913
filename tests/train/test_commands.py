import json
import shutil
from random import Random

import pytest

from model_store.bundle import MANIFEST, SHIPPED_BUNDLE
from service.parser.parser import Parser
from tests.addresses import varied_addresses
from train.corpus.shards import validation_rows
from train.quality.ablation import ablate
from train.quality.scoring import judge, right
from train.run import Run

EASY_GATES = "most_loss = 1\nenough = 100\n[[gates]]\nname = 'whole'\nmeasure = 'right'\nleast = 50\n"


def depot_rows(count, seed):
    """A carrier's export, with the town first, then a route code, and the number last."""
    random = Random(seed)
    for _ in range(count):
        town = random.choice(["Leeds", "Bath", "York", "Derby", "Exeter", "Dover", "Luton", "Truro", "Poole"])
        name = random.choice(["Mill", "Church", "Park", "Queens", "Albert", "Station", "Green", "Castle", "Bridge"])
        suffix, number = random.choice(["Road", "Lane", "Close"]), random.randint(1, 200)
        route = f"R{random.randint(10, 99)} {random.choice(['AM', 'PM'])}"
        components = {"locality": town, "street": name, "street_suffix": suffix, "house_number": number}
        yield json.dumps({"text": f"{town} {route} {name} {suffix} {number}", "components": components})


def test_the_tiny_run_gives_a_working_model(tiny_run):
    parse = Parser.load(tiny_run / "bundle", "cpu").parse(["123 Main St, Oakland, CA 94607"])[0]
    assert " ".join(span.tag for span in parse.spans) == "house_number street street_suffix locality region postcode"
    last = json.loads((tiny_run / "metrics.jsonl").read_text().splitlines()[-1])
    assert last["right"] > 70 and last["locales"]["US"]["f1"] > 90 and last["tags"]["postcode"]["f1"] > 95
    assert last["town_lost"] < 3 and last["place_as_postcode"] < 1


def test_evaluate_measures_the_exported_model(waypost_train, tiny_run):
    summary = json.loads(waypost_train("evaluate", tiny_run, "--json").stdout)
    assert summary["right"] > 70 and summary["calibration_error"] < 0.1
    assert summary["resolved"]["within_25_km"] > 60


def test_promote_holds_a_model_to_its_gates_and_to_the_one_in_place(waypost_train, tiny_run, tmp_path):
    run, target = shutil.copytree(tiny_run, tmp_path / "run"), shutil.copytree(SHIPPED_BUNDLE, tmp_path / "in-place")
    assert "whole addresses: right" in waypost_train("promote", run, "--to", tmp_path / "new", status=1).stderr
    (run / "gates.toml").write_text(EASY_GATES)
    assert "locality: f1 falls from" in waypost_train("promote", run, "--to", target, status=1).stderr
    assert (target / MANIFEST).read_bytes() == (SHIPPED_BUNDLE / MANIFEST).read_bytes()
    waypost_train("promote", run, "--to", tmp_path / "new")
    assert (tmp_path / "new" / MANIFEST).read_bytes() == (run / "bundle" / MANIFEST).read_bytes()


def test_ablate_fits_each_variant(tiny_run, tmp_path, monkeypatch):
    variants = {"as configured": ({}, {}), "without box rows": ({}, {"without": ("po_box",)})}
    monkeypatch.setattr("train.quality.ablation._variants", lambda _: variants)
    header, _, *rows = ablate(Run.open(shutil.copytree(tiny_run, tmp_path / "run")), 30).splitlines()
    assert header.startswith("| variant | all | US |") and header.endswith("`street` F1 | `locality` F1 |")
    assert [row.split(" | ")[0] for row in rows] == ["| as configured", "| without box rows"]


def test_finetuning_learns_a_format_and_keeps_the_rest(waypost_train, parser, tiny_run, tmp_path):
    (tmp_path / "own.jsonl").write_text("\n".join([*depot_rows(100, seed=1), "not json"]))
    (tmp_path / "test.jsonl").write_text("\n".join(depot_rows(100, seed=2)))
    done = waypost_train("finetune", tmp_path / "own.jsonl", "--out", tmp_path / "tuned", "--steps", 150)
    assert "rejected 1 of 101 rows: not a JSON object (1)" in done.stderr

    before, after = (
        json.loads(waypost_train("evaluate", tmp_path / "test.jsonl", "--json", *model).stdout)["right"]
        for model in ([], ["--model", tmp_path / "tuned"])
    )
    assert before < 20 and after > 95
    tuned, elsewhere = Parser.load(tmp_path / "tuned", "cpu"), validation_rows(tiny_run / "corpus")
    assert right(judge(tuned, elsewhere)) > right(judge(parser, elsewhere)) - 1.5
    assert all(parse.spans for parse in tuned.parse(varied_addresses(50)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "{folder}"], "holds no run"),
        (["corpus", "{folder}"], "is not empty"),
        (["corpus", "{folder}/run", "--config", "huge"], "The built-in configs are"),
        (["finetune", "{folder}/rows.jsonl", "--out", "{folder}"], "holds something other than a model bundle"),
    ],
)
def test_a_wrong_argument_is_named_and_harms_nothing(waypost_train, tmp_path, arguments, cause):
    (tmp_path / "rows.jsonl").write_text("\n".join(depot_rows(3, seed=1)))
    assert cause in waypost_train(*(argument.format(folder=tmp_path) for argument in arguments), status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["rows.jsonl"]
