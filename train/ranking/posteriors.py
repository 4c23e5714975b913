"""Compares three guesses at the country of a postcode that several countries share."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from random import Random
from statistics import fmean

from model_store.text.postcodes import postcode_key
from train.corpus.records import Address
from train.errors import TrainingError

_FEWEST_ADDRESSES = 200
_SMOOTHING = 0.5
_CONFIDENT = 0.9


def compare_posteriors(
    addresses: Iterable[Address], codes: Iterable[tuple[str, str]], random: Random
) -> tuple[dict[str, dict[str, float]], list[str]]:
    """Each posterior's figures, and the countries measured. `codes` are the gazetteer's (country, code) pairs.

    Half of the addresses give the counts and half are guessed. Every country weighs the same in the figures.
    """
    counts, tests = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for address in addresses:
        if address.postcode:
            (counts if random.random() < 0.5 else tests)[address.country, postcode_key(address.postcode)] += 1
    totals = Counter(country for country, _ in counts.elements())
    holders: dict[str, set[str]] = defaultdict(set)
    for country, code in codes:
        if totals[country] >= _FEWEST_ADDRESSES:
            holders[postcode_key(code)].add(country)
    shared: dict[str, Counter[str]] = defaultdict(Counter)
    for (country, key), count in tests.items():
        if country in holders[key] and len(holders[key]) > 1:
            shared[country][key] = count
    shared = {country: keys for country, keys in shared.items() if keys.total() >= _FEWEST_ADDRESSES}
    if not shared:
        raise TrainingError("The config's address files have too few postcodes that several of their countries share.")

    def figures(weigh: Callable[[str, str], float]) -> dict[str, float]:
        by_country = [
            [
                fmean(column, list(keys.values()))
                for column in zip(
                    *(_judge(true, {c: weigh(c, key) for c in holders[key]}) for key in keys), strict=True
                )
            ]
            for true, keys in shared.items()
        ]
        loss, first, confident = map(fmean, zip(*by_country, strict=True))
        return {
            "log_loss": round(loss, 2),
            "top_1": round(100 * first, 1),
            "confident_errors": round(100 * confident, 1),
        }

    return {
        "uniform": figures(lambda country, key: 1.0),
        "raw counts": figures(lambda country, key: counts[country, key] + _SMOOTHING),
        "de-biased counts": figures(lambda country, key: (counts[country, key] + _SMOOTHING) / totals[country]),
    }, sorted(shared)


def _judge(true: str, weights: dict[str, float]) -> tuple[float, float, float]:
    """The log-loss, the share of first place (ties split it), and whether another country is confidently first."""
    total, largest = sum(weights.values()), max(weights.values())
    first = [country for country, weight in weights.items() if weight == largest]
    return (
        -math.log(weights[true] / total),
        (true in first) / len(first),
        true not in first and largest >= _CONFIDENT * total,
    )
