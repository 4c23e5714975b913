"""Measures the first result of each query."""

import math
from collections.abc import Sequence
from statistics import median_low

from resolver.geometry import km_between
from resolver.match import Match
from train.quality.scoring import calibration_error_of, percent
from train.ranking.cases import Case
from train.ranking.judging import is_same_town

_CONFIDENT = 0.5


def measure(cases: Sequence[Case], results: Sequence[Sequence[Match]]) -> dict[str, float | None]:
    """Percentages, but for the distance and the calibration error. No result counts as infinitely far."""
    firsts = [(case, matches[0] if matches else None) for case, matches in zip(cases, results, strict=True)]
    placed = [
        (case, first, km_between(first, case.point) if first else math.inf) for case, first in firsts if case.point
    ]
    sureness = [(first.confidence if first else 0.0, km <= case.km) for case, first, km in placed]
    return {
        "rows": len(cases),
        "right": percent(km <= case.km for case, _, km in placed),
        "town": percent(
            first is not None and km <= case.km and is_same_town(case.locality, first.locality or "")
            for case, first, km in placed
            if case.locality
        ),
        "median_km": round(median_low(km for *_, km in placed), 2) if placed else None,
        "within_uncertainty": percent(
            first is not None and km * 1000 <= first.uncertainty_m for _, first, km in placed
        ),
        "calibration_error": calibration_error_of(sureness),
        "confident_without_place": percent(
            first is not None and first.confidence > _CONFIDENT for case, first in firsts if not case.point
        ),
    }
