from itertools import islice
from random import Random

import pytest

from resolver.embedded import embedded_gazetteer
from resolver.resolve import Resolver
from resolver.weights import load_weights
from train.corpus.records import Address
from train.errors import TrainingError
from train.ranking.cases import read_cases, write_cases
from train.ranking.fit import fit_weights, write_weights
from train.ranking.generate import CaseWriter
from train.ranking.judging import queries_of
from train.ranking.measure import measure
from train.ranking.posteriors import compare_posteriors

BURLINGTON = Address("US", "12", "Main St", town="Burlington", region="VT", postcode="05401", point=(44.48, -73.21))


def test_fitting_recovers_from_weights_that_prefer_the_smallest_namesake(atlas, parser, tmp_path):
    write_cases(islice(CaseWriter(atlas, [BURLINGTON], Random(1)).cases(), 1500), tmp_path / "queries.jsonl")
    cases = read_cases(tmp_path / "queries.jsonl")
    queries = list(queries_of([case.text for case in cases], parser))
    start = load_weights()
    start = start._replace(terms={**start.terms, "population": -1.0, "in_region": 0.0})

    write_weights(fit_weights(cases, queries, embedded_gazetteer(), start), tmp_path / "weights.toml")

    fitted = load_weights(tmp_path / "weights.toml")
    before, after = (measure(cases, Resolver(embedded_gazetteer(), w).resolve(queries)) for w in (start, fitted))
    assert after["right"] > before["right"] + 3
    assert after["calibration_error"] < before["calibration_error"]
    assert fitted.terms["population"] > 0
    assert fitted.terms["outside_region"] == start.terms["outside_region"]
    assert set(fitted.reach) == {"US"}


def test_a_row_that_is_no_query_is_named(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"text": "Lyon", "lat": 45.8, "lon": 4.8}\n{"text": "Lyon", "lat": 145}\n')
    with pytest.raises(TrainingError, match=r"Row 2 .* lat"):
        read_cases(tmp_path / "rows.jsonl")


def test_raw_counts_are_confidently_wrong_about_the_country_with_fewer_addresses():
    files = [[Address("US", postcode="75001")] * 10_000, [Address("FR", postcode="75001")] * 300] * 2

    figures, countries = compare_posteriors(files, [("US", "75001"), ("FR", "75001")])

    assert countries == ["FR", "US"]
    assert figures["uniform"] == (0.69, 50, 0)
    assert figures["raw counts"].confident_errors == 50
    assert figures["de-biased counts"].log_loss == pytest.approx(0.69, abs=0.01)
