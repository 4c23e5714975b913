"""Compares three guesses at the country of a postcode that several countries share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from model_store.text.postcodes import postcode_key
from train.corpus.records import Address
from train.errors import TrainingError

_FEWEST_ADDRESSES = 200
_SMOOTHING = 0.5
_CONFIDENT = 0.9
# A country's weight, from its addresses with the code and all its addresses.
_POSTERIORS: dict[str, Callable[[int, int], float]] = {
    "uniform": lambda count, total: 1.0,
    "raw counts": lambda count, total: count + _SMOOTHING,
    "de-biased counts": lambda count, total: (count + _SMOOTHING) / total,
}


class Figures(NamedTuple):
    """Every country weighs the same in each. The last two are percentages."""

    log_loss: float
    top_1: float
    confident_errors: float


class _Test(NamedTuple):
    """One file's addresses with one code. `rivals` has each country's counts, as a posterior takes them."""

    country: str
    addresses: int
    rivals: dict[str, tuple[int, int]]


def compare_posteriors(
    files: Iterable[Iterable[Address]], codes: Iterable[tuple[str, str]]
) -> tuple[dict[str, Figures], list[str]]:
    """Each posterior's figures, and the countries measured. `codes` are the gazetteer's (country, code) pairs.

    Each file's addresses are guessed from the counts of the other files. A file covers only some codes, so counts
    from its own other rows would give its country away.
    """
    tests = _tests(
        [Counter((a.country, postcode_key(a.postcode)) for a in file if a.postcode) for file in files], codes
    )
    if not tests:
        raise TrainingError("This needs two address files of one country, with postcodes that another file's shares.")

    def figures(weigh: Callable[[int, int], float]) -> Figures:
        by_country = [
            np.average([_judge(test, weigh) for test in own], axis=0, weights=[test.addresses for test in own])
            for own in tests.values()
        ]
        loss, first, confident = np.mean(by_country, axis=0).tolist()
        return Figures(round(loss, 2), round(100 * first, 1), round(100 * confident, 1))

    return {name: figures(weigh) for name, weigh in _POSTERIORS.items()}, sorted(tests)


def _tests(files: list[Counter[tuple[str, str]]], codes: Iterable[tuple[str, str]]) -> dict[str, list[_Test]]:
    holders: dict[str, set[str]] = defaultdict(set)
    for country, code in codes:
        holders[postcode_key(code)].add(country)
    counts = sum(files, Counter[tuple[str, str]]())
    totals = Counter(country for country, _ in counts.elements())
    tests: dict[str, list[_Test]] = defaultdict(list)
    for file in files:
        others = totals - Counter(country for country, _ in file.elements())
        for (country, key), addresses in file.items():
            counted = (rival for rival in holders[key] if others[rival] >= _FEWEST_ADDRESSES)
            rivals = {rival: (counts[rival, key] - file[rival, key], others[rival]) for rival in counted}
            if country in rivals and len(rivals) > 1:
                tests[country].append(_Test(country, addresses, rivals))
    return {country: own for country, own in tests.items() if sum(test.addresses for test in own) >= _FEWEST_ADDRESSES}


def _judge(test: _Test, weigh: Callable[[int, int], float]) -> tuple[float, float, float]:
    """The log-loss, the share of first place (ties split it), and whether another country is confidently first."""
    weights = {country: weigh(*counts) for country, counts in test.rivals.items()}
    total, largest = sum(weights.values()), max(weights.values())
    first = [country for country, weight in weights.items() if weight == largest]
    is_confident_error = test.country not in first and largest >= _CONFIDENT * total
    return -math.log(weights[test.country] / total), (test.country in first) / len(first), is_confident_error
