import itertools

import numpy as np
import pytest

from model_store.labels import LABELS, may_follow
from service.parser.crf import Decoder

FEW_LABELS = LABELS[:5]
EDGE = len(FEW_LABELS)


def path_probabilities(emissions, transitions):
    weights = {}
    for path in itertools.product(range(EDGE), repeat=len(emissions)):
        names = ["O", *(FEW_LABELS[label] for label in path)]
        if all(may_follow(*pair) for pair in itertools.pairwise(names)):
            moves = sum(float(transitions[pair]) for pair in itertools.pairwise([EDGE, *path, EDGE]))
            weights[path] = np.exp(moves + sum(float(emissions[pair]) for pair in enumerate(path)))
    total = sum(weights.values())
    return {path: weight / total for path, weight in weights.items()}


def spans_of(path):
    spans = []
    for word, label in enumerate(FEW_LABELS[index] for index in path):
        if label.startswith("B-"):
            spans.append((label[2:], word, word))
        elif label.startswith("I-"):
            spans[-1] = (*spans[-1][:2], word)
    return spans


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("spread", [2, 10], ids=["every label is plausible", "most labels are skipped"])
def test_decoding_agrees_with_brute_force(seed, spread):
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(EDGE + 1, EDGE + 1)).astype(np.float32)
    bounds = np.cumsum([0, *random.integers(0, 6, size=4)])
    emissions = random.normal(scale=spread, size=(bounds[-1], EDGE)).astype(np.float32)

    decoded = Decoder(transitions, FEW_LABELS).decode(emissions, bounds, *[np.arange(bounds[-1])] * 2)

    for text, (start, end) in enumerate(itertools.pairwise(bounds)):
        paths = path_probabilities(emissions[start:end], transitions)
        best = max(paths, key=paths.get)
        assert decoded.confidences[text] == pytest.approx(paths[best], abs=1e-4)
        own = slice(decoded.span_bounds[text], decoded.span_bounds[text + 1])
        spans = [(FEW_LABELS[label][2:], a - start, b - start) for _, label, a, b in decoded.spans[:, own].T]
        assert spans == spans_of(best)
        expected = [sum(p for path, p in paths.items() if span in spans_of(path)) for span in spans_of(best)]
        assert decoded.span_confidences[own] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_the_next_best_paths_agree_with_brute_force(seed):
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(EDGE + 1, EDGE + 1)).astype(np.float32)
    emissions = random.normal(scale=2, size=(random.integers(1, 6), EDGE)).astype(np.float32)

    paths, scores = Decoder(transitions, FEW_LABELS).best_paths(emissions, 6)

    expected = sorted(path_probabilities(emissions, transitions).items(), key=lambda pair: -pair[1])[:6]
    assert list(map(tuple, paths)) == [path for path, _ in expected]
    assert np.exp(scores - scores[0]) == pytest.approx([p / expected[0][1] for _, p in expected], rel=1e-4)


def test_an_inside_label_never_opens_a_span_however_strong_its_emission():
    emissions = np.zeros((2, EDGE), np.float32)
    emissions[:, FEW_LABELS.index("I-region")] = 60

    decoder = Decoder(np.zeros((EDGE + 1, EDGE + 1), np.float32), FEW_LABELS)
    decoded = decoder.decode(emissions, np.array([0, 2]), np.array([0, 4]), np.array([3, 8]))

    assert decoded.spans.T.tolist() == [[0, FEW_LABELS.index("B-region"), 0, 8]]
    assert decoded.confidences[0] == pytest.approx(1)
