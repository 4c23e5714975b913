"""Counts what the server does, for Prometheus.

Each worker adds to its own table of numbers, in a mapped file where there are several, and a scrape sums the tables.
prometheus_client's own counters take a lock and a system call for each update, which a batch would pay for each text.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from http import HTTPStatus
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, InfoMetricFamily

from resolver.records import LAYERS
from service.answers import GeocodeAnswer, ParseAnswer

OTHER_ROUTE = "other"

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_CONFIDENCES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_TURN_SIZES = (1, 2, 4, 8, 16, 32)
_STATUSES = {status.value: index for index, status in enumerate(HTTPStatus)}
_NO_PLACE = "none"
_LAYERS = {layer: index for index, layer in enumerate((*LAYERS, _NO_PLACE))}
_QUEUES = ("single", "batch")
_SINGLE, _BATCH = range(len(_QUEUES))
_CONFIDENCE_KINDS = ("parse", "place")
_TABLE_SUFFIX = ".counts"


def _histogram(bounds: Sequence[float]) -> int:
    """The cells of a histogram: a count for each bound, one for larger values, and the sum."""
    return len(bounds) + 2


def _observe(cells: Any, bounds: Sequence[float], value: float) -> None:
    cells[bisect_left(bounds, value)] += 1
    cells[-1] += value


def _buckets(cells: NDArray[np.float64], bounds: Sequence[float]) -> tuple[list[tuple[str, float]], float]:
    *counts, total = cells.tolist()
    return list(zip([*map(str, map(float, bounds)), "+Inf"], accumulate(counts), strict=True)), total


class Metrics:
    """Every label's values are fixed beforehand, so nothing from a request can reach one."""

    def __init__(self, routes: Iterable[str], info: Mapping[str, str], table_file: Path | None = None) -> None:
        """The workers of one server keep their `table_file` in one folder. A worker's successor takes its file on."""
        self._routes = [*dict.fromkeys(routes), OTHER_ROUTE]
        self._info = dict(info)
        self._table_file = table_file and table_file.with_suffix(_TABLE_SUFFIX)
        shapes: dict[str, tuple[int, ...]] = {
            "requests": (len(self._routes), len(_STATUSES)),
            "seconds": (len(self._routes), _histogram(_SECONDS)),
            "layers": (len(_LAYERS),),
            "confidences": (len(_CONFIDENCE_KINDS), _histogram(_CONFIDENCES)),
            "turns": (_histogram(_TURN_SIZES),),
            "depths": (len(_QUEUES),),
            "starts": (1,),
        }
        self._layout = np.dtype([(name, np.float64, shape) for name, shape in shapes.items()])
        self._table = self._open_table()
        self._table["depths"] = 0
        self._table["starts"] += 1
        # An item of a memoryview is several times quicker to update than one of an array.
        [own] = self._table
        self._by_route = {
            route: (own["requests"][index].data, own["seconds"][index].data) for index, route in enumerate(self._routes)
        }
        self._parse_confidences, self._place_confidences = (cells.data for cells in own["confidences"])
        self._layers, self._turns, self._depths = (own[name].data for name in ("layers", "turns", "depths"))

    def count_request(self, route: str, status: int, seconds: float) -> None:
        statuses, durations = self._by_route[route]
        statuses[_STATUSES[status]] += 1
        _observe(durations, _SECONDS, seconds)

    def count_refusal(self, route: str, status: int) -> None:
        """For a request that never reached the application, and so has no duration."""
        self._by_route[route][0][_STATUSES[status]] += 1

    def count_parses(self, answers: Iterable[ParseAnswer]) -> None:
        for answer in answers:
            if "error" not in answer:
                _observe(self._parse_confidences, _CONFIDENCES, answer["confidence"])

    def count_geocodes(self, answers: Sequence[GeocodeAnswer]) -> None:
        for answer in answers:
            if "error" in answer:
                continue
            _observe(self._parse_confidences, _CONFIDENCES, answer["parse"]["confidence"])
            best = answer["features"][0]["properties"] if answer["features"] else None
            self._layers[_LAYERS[best["layer"] if best else _NO_PLACE]] += 1
            if best:
                _observe(self._place_confidences, _CONFIDENCES, best["confidence"])

    def count_turn(self, size: int, left_waiting: int) -> None:
        _observe(self._turns, _TURN_SIZES, size)
        self._depths[_SINGLE] = left_waiting

    def set_batch_depth(self, depth: int) -> None:
        self._depths[_BATCH] = depth

    def collect(self) -> Iterator[Metric]:
        """The sums over all workers, as prometheus_client asks of a collector."""
        tables = self._all_tables()
        total = {name: tables[name].sum(axis=0) for name in self._layout.names or ()}
        yield InfoMetricFamily("waypost", "The release, model, gazetteer and device in use.", self._info)
        yield GaugeMetricFamily("waypost_workers", "Worker processes.", len(tables))
        restarts = total["starts"][0] - len(tables)
        yield CounterMetricFamily("waypost_worker_restarts", "Workers that died and were replaced.", restarts)
        yield from self._request_families(total["requests"], total["seconds"])

        depths = GaugeMetricFamily("waypost_queue_depth", "Requests in each queue.", labels=["queue"])
        for queue, depth in zip(_QUEUES, total["depths"], strict=True):
            depths.add_metric([queue], depth)
        turns = HistogramMetricFamily("waypost_gathered_requests", "Single requests answered in one run.")
        turns.add_metric([], *_buckets(total["turns"], _TURN_SIZES))
        layers = CounterMetricFamily("waypost_results", "Geocoded texts, by the best place's layer.", labels=["layer"])
        for layer, count in zip(_LAYERS, total["layers"], strict=True):
            layers.add_metric([layer], count)
        confidences = HistogramMetricFamily("waypost_confidence", "Of parses, and of best places.", labels=["of"])
        for kind, cells in zip(_CONFIDENCE_KINDS, total["confidences"], strict=True):
            confidences.add_metric([kind], *_buckets(cells, _CONFIDENCES))
        yield from (depths, turns, layers, confidences)

    def _request_families(self, counts: NDArray[np.float64], seconds: NDArray[np.float64]) -> tuple[Metric, Metric]:
        requests = CounterMetricFamily("waypost_requests", "Requests answered.", labels=["route", "status"])
        durations = HistogramMetricFamily(
            "waypost_request_duration_seconds", "Time to answer, with the wait in a queue.", labels=["route"]
        )
        for route, own_counts, own_seconds in zip(self._routes, counts.tolist(), seconds, strict=True):
            for status, count in zip(_STATUSES, own_counts, strict=True):
                if count:
                    requests.add_metric([route, str(status)], count)
            if own_seconds.any():
                durations.add_metric([route], *_buckets(own_seconds, _SECONDS))
        return requests, durations

    def _open_table(self) -> NDArray[Any]:
        if not self._table_file:
            return np.zeros(1, self._layout)
        if not self._table_file.exists():
            # Under another name at first, so that a scrape never reads half a table.
            unfinished = self._table_file.with_suffix(".new")
            np.zeros(1, self._layout).tofile(unfinished)
            unfinished.replace(self._table_file)
        return np.memmap(self._table_file, self._layout)

    def _all_tables(self) -> NDArray[Any]:
        if not self._table_file:
            return self._table
        files = self._table_file.parent.glob(f"*{_TABLE_SUFFIX}")
        return np.concatenate([np.fromfile(file, self._layout) for file in files])
