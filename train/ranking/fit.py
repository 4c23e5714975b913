"""Fits the ranking's weights, then its confidence, then the reach of each country's places."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from resolver.candidates import Candidate
from resolver.geometry import km_between
from resolver.query import Query
from resolver.records import LOCALITY, POSTALCODE
from resolver.resolve import Resolver
from resolver.selection import distinct, select
from resolver.weights import WEIGHTS_FILE, Terms, Weights
from train.files import staged
from train.progress import progress_bar
from train.ranking.cases import Case
from train.ranking.judging import Grade, grade

# Which candidates a query gets depends on the weights, so fitting and searching take turns.
_ROUNDS = 2
_SET_BY_HAND = ("outside_country", "outside_region", "country_hint", "focus", "country_posterior")
_WEIGHT_SPREAD = 4.0
_STEPS = 400
# Above nine in ten, since the few results in the wrong place all lie outside their radius.
_COVERAGE = 0.92
# Registers of schools and offices crowd into town centres, unlike homes.
_LEAST_REACH = 0.6
_FEWEST_FOR_REACH = 150
_DECIMALS = 2


def fit_weights(cases: Sequence[Case], queries: Sequence[Query], gazetteer: Path, start: Weights) -> Weights:
    weights = start._replace(reach={})
    for _ in range(_ROUNDS):
        with closing(Resolver(gazetteer, weights)) as resolver:
            weights = weights._replace(terms=_fit_terms(cases, _search(queries, resolver), weights.terms))
    with closing(Resolver(gazetteer, weights)) as resolver:
        found = _search(queries, resolver)
        return Weights(weights.terms, _fit_confidence(cases, found, weights.confidence), _reach(cases, found, resolver))


def write_weights(weights: Weights, out: Path) -> None:
    """Fills the shipped table in, so that its comments stay."""
    numbers = {**weights.terms, **weights.confidence}
    table = WEIGHTS_FILE.read_text(encoding="utf-8").partition("[reach]")[0]
    table = re.sub(r"(?m)^(\w+) = \S+", lambda line: f"{line[1]} = {numbers[line[1]]}", table)
    reach = "".join(f"{country} = {factors}\n" for country, factors in sorted(weights.reach.items()))
    with staged(out) as draft:
        draft.write_text(f"{table}[reach]\n{reach}", encoding="utf-8")


def _search(queries: Sequence[Query], resolver: Resolver) -> list[list[Candidate]]:
    found = []
    with progress_bar("Resolving", len(queries)) as advance:
        for query in queries:
            found.append(distinct(resolver.candidates(query)))
            advance(1)
    return found


def _fit_terms(cases: Sequence[Case], found: list[list[Candidate]], start: Mapping[str, float]) -> dict[str, float]:
    """Makes each query's best-graded candidates likeliest. With no right one, "none of these" is the answer."""
    rows: list[Terms] = []
    owners: list[int] = []
    wanted: list[bool] = []
    for index, (case, candidates) in enumerate(zip(cases, found, strict=True)):
        grades = [grade(candidate, case) for candidate in candidates]
        best = max(grades, default=Grade.WRONG)
        rows += [{}, *(candidate.terms for candidate in candidates)]
        wanted += [best is Grade.WRONG, *(own is best and own is not Grade.WRONG for own in grades)]
        owners += [index] * (1 + len(candidates))
    owner, is_wanted = torch.tensor(owners), torch.tensor(wanted)

    def loss(scores: Tensor) -> Tensor:
        odds, sums = scores.exp(), torch.zeros(len(cases), dtype=scores.dtype)
        return (sums.index_add(0, owner, odds).log() - sums.index_add(0, owner, odds * is_wanted).log()).sum()

    return _minimise(loss, rows, start)


def _fit_confidence(
    cases: Sequence[Case], found: list[list[Candidate]], start: Mapping[str, float]
) -> dict[str, float]:
    firsts = [(case, first) for case, own in zip(cases, found, strict=True) for first in select(own, 1, start)]
    is_right = torch.tensor([grade(first.candidate, case) > Grade.WRONG for case, first in firsts]).double()

    def loss(scores: Tensor) -> Tensor:
        return torch.nn.functional.binary_cross_entropy_with_logits(scores, is_right, reduction="sum")

    return _minimise(loss, [first.evidence for _, first in firsts], start)


def _minimise(loss: Callable[[Tensor], Tensor], rows: list[Terms], start: Mapping[str, float]) -> dict[str, float]:
    """The weights that minimise a loss over the rows' scores, under a wide prior around zero."""
    column = {name: index for index, name in enumerate(start)}
    values = np.zeros((len(rows), len(column)))
    for index, terms in enumerate(rows):
        for name, value in terms.items():
            values[index, column[name]] = value
    matrix, weights = torch.from_numpy(values), torch.tensor(list(start.values())).double().requires_grad_()
    is_free = torch.tensor([name not in _SET_BY_HAND for name in start])
    weights.register_hook(lambda gradient: gradient * is_free)
    optimiser = torch.optim.LBFGS([weights], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        total = loss(matrix @ weights) + (weights / _WEIGHT_SPREAD).square().sum() / 2
        total.backward()
        return total

    optimiser.step(step)
    return {name: round(weight, _DECIMALS) for name, weight in zip(start, weights.tolist(), strict=True)}


def _reach(cases: Sequence[Case], found: list[list[Candidate]], resolver: Resolver) -> dict[str, list[float]]:
    """From the addresses that were placed right, since confidence answers for the rest."""
    ratios: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for case, candidates in zip(cases, found, strict=True):
        if case.is_surveyed and case.point and candidates and grade(candidates[0], case) >= Grade.NEAR:
            match, anchor = resolver.describe(candidates[0]), candidates[0].anchor
            if match.layer == LOCALITY or (match.layer == POSTALCODE and anchor and not anchor.area.is_full):
                ratio = km_between(match, case.point) * 1000 / match.uncertainty_m
                ratios[match.country_code][anchor is None].append(ratio)
    return {
        country: [_reach_of(own) for own in pair]
        for country, pair in ratios.items()
        if max(map(len, pair)) >= _FEWEST_FOR_REACH
    }


def _reach_of(ratios: list[float]) -> float:
    if len(ratios) < _FEWEST_FOR_REACH:
        return 1.0
    return round(max(float(np.quantile(ratios, _COVERAGE)), _LEAST_REACH), _DECIMALS)
