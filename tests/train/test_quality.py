from train.corpus.records import Row
from train.quality.gates import Gates, check_gates, find_losses
from train.quality.scoring import Verdict, judge, summarise

WANTED = [("street", 0, 8), ("locality", 9, 13)]


def verdict(found, country="GB", confidence=0.95):
    row = Row("Old Mill Bath", WANTED, country)
    return Verdict(row, frozenset(WANTED), frozenset(found), confidence, "GB")


RIGHT = verdict(WANTED)
LOST_TOWN = verdict([("street", 0, 8)])
TOWN_AS_POSTCODE = verdict([("street", 0, 3), ("postcode", 9, 13)], "IE")


def test_each_measure_counts_its_own_fault():
    summary = summarise([RIGHT, RIGHT, LOST_TOWN, TOWN_AS_POSTCODE])
    figures = [summary[name] for name in ("right", "town_lost", "place_as_postcode", "country_right")]
    assert figures == [50, 25, 25, 75]
    assert (summary["boundaries"], summary["calibration_error"]) == (83.33, 0.45)
    assert summary["tags"]["locality"] == {"spans": 4, "precision": 100, "recall": 50, "f1": 66.67}
    assert summary["locales"]["IE"] == {"rows": 1, "right": 0, "town_lost": 0, "f1": 0}


def test_punctuation_at_a_spans_edge_does_not_count(parser):
    spans = [
        ("house_number", 0, 3),
        ("street", 4, 8),
        ("street_suffix", 9, 13),
        ("locality", 14, 21),
        ("region", 22, 24),
    ]
    assert judge(parser, [Row("123 Main St.,\u00a0Oakland CA", spans)])[0].is_right


def test_a_gate_takes_only_its_own_rows():
    gates = [
        {"name": "British", "countries": ["GB"], "measure": "right", "least": 100},
        {"name": "Irish", "countries": ["IE"], "measure": "right", "near": "British", "most": 1},
        {"name": "reversed", "tags": "locality .*", "measure": "right", "least": 0},
    ]
    verdicts = [RIGHT, TOWN_AS_POSTCODE]
    outcomes = list(check_gates(Gates(most_loss=1, enough=1, gates=gates), verdicts, summarise(verdicts)))
    assert outcomes[:3] == [
        ("British: right 100.0 (at least 100.0)", True),
        ("Irish: right 0.0, 100.00 from British (at most 1.0)", False),
        ("reversed: no validation rows", False),
    ]


def test_a_loss_counts_only_with_enough_rows():
    current, worse = summarise([RIGHT] * 50), summarise([RIGHT] * 49 + [LOST_TOWN])
    assert list(find_losses(Gates(most_loss=1, enough=50), worse, current)) == [
        "GB: right falls from 100.0 to 98.0",
        "locality: f1 falls from 100.0 to 98.99",
    ]
    assert not list(find_losses(Gates(most_loss=1, enough=51), worse, current))
