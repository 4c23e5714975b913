"""How far from a row's place the resolver lands when it is given the model's parse."""

import math
from collections.abc import Sequence

from resolver.embedded import embedded_gazetteer
from resolver.geometry import Point, km_between
from resolver.resolve import Resolver
from service.parser.parser import Parser
from train.corpus.records import Row, thinned
from train.quality.scoring import percent
from train.ranking.cases import NEAR_KM
from train.ranking.judging import queries_of

_MOST_ROWS = 3000


def resolved_distance(parser: Parser, rows: Sequence[Row]) -> dict[str, float | None] | None:
    """Measured on the rows that have a point and name their town. No result counts as infinitely far."""
    placed = thinned([row for row in rows if row.point and "locality" in row.tags], _MOST_ROWS)
    if not placed:
        return None
    texts, points = [row.text for row in placed], [Point(*row.point) for row in placed if row.point]
    resolver = Resolver(embedded_gazetteer())
    results = resolver.resolve(list(queries_of(texts, parser)))
    resolver.close()
    distances = sorted(
        km_between(point, matches[0]) if matches else math.inf for point, matches in zip(points, results, strict=True)
    )
    return {
        "rows": len(distances),
        f"within_{NEAR_KM:g}_km": percent(km <= NEAR_KM for km in distances),
        "median_km": round(distances[len(distances) // 2], 2),
    }
