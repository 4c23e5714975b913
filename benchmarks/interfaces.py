"""The rate of the other endpoints, and of unusual inputs, per CPU-second of the server."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import usage
from benchmarks.beside_libpostal import ONE_WORKER, send
from benchmarks.invented_addresses import write_addresses
from benchmarks.respelling import mistyped
from benchmarks.rows import invented_rows
from service.limits import MAX_TEXT_LENGTH
from tests.server import Server, run_waypost, running_server

_SEED = 0
_REQUESTS = 1000
_LOADED_ADDRESSES = 500_000
_BATCH_SIZES = 1, 10, 100, 1000
_LENGTHS = 250, 500, MAX_TEXT_LENGTH
_NON_LATIN = {"Japanese": "ja_JP", "Russian": "ru_RU", "Korean": "ko_KR"}
# The parameter that holds the text.
_DIALECTS = {
    "/pelias/v1/search": "text",
    "/nominatim/search": "q",
    "/photon/api": "q",
    "/addok/search": "q",
    "/libpostal/parse": "address",
    "/libpostal/expand": "address",
}


def measure_endpoints(texts: Sequence[str]) -> None:
    print("| request, one keep-alive client | per CPU-second | p50 ms | p99 ms |")
    print("|---|--:|--:|--:|")
    texts = texts[:_REQUESTS]
    for path, name in _DIALECTS.items():
        with running_server(*ONE_WORKER) as server:
            _get_all(server, f"`GET {path}`", path, [{name: text} for text in texts])
    with running_server(*ONE_WORKER) as server:
        found = _found(server, texts)
    _measure_places("", (), found, "locality")

    with TemporaryDirectory() as folder:
        source, gazetteer = Path(folder, "addresses.csv"), f"{folder}/gazetteer.sqlite"
        asked = write_addresses(source, _LOADED_ADDRESSES, _REQUESTS, _SEED)
        run_waypost("gazetteer", "build", "--addresses", source, "--out", gazetteer).check_returncode()
        flags = "--gazetteer", gazetteer
        with running_server(*ONE_WORKER, *flags) as server:
            _get_all(server, "`GET /geocode`, houses", "/geocode", [{"q": text} for text in asked])
        with running_server(*ONE_WORKER, *flags) as server:
            start = usage.cpu_seconds(server.pid)
            found = _found(server, asked)
            print(
                f"| `POST /geocode/batch`, houses | {len(asked) / (usage.cpu_seconds(server.pid) - start):,.0f} | | |"
            )
        _measure_places(", houses", flags, found, "name")


def measure_inputs(texts: Sequence[str]) -> None:
    chance = random.Random(_SEED)
    print("| input | mean characters | parses per CPU-second | geocodes per CPU-second |")
    print("|---|--:|--:|--:|")
    inputs = {
        "usual": texts[:_REQUESTS],
        "a typo in the last long word": [_misspelt(t, chance) for t in texts[:_REQUESTS]],
    }
    inputs |= {name: invented_rows(_REQUESTS, _SEED, [locale]) for name, locale in _NON_LATIN.items()}
    inputs |= {
        f"addresses joined to {length:,}": ["; ".join(chance.sample(texts, 40))[:length] for _ in range(_REQUESTS // 5)]
        for length in _LENGTHS
    }
    for name, own in inputs.items():
        rates = _batch_rates(lambda endpoint, client, own=own: send(client, endpoint, own), len(own))
        print(f"| {name} | {sum(map(len, own)) / len(own):.0f} | {rates} |", flush=True)
    for size in _BATCH_SIZES:
        rates = _batch_rates(partial(_in_batches, texts[:_REQUESTS], size), _REQUESTS)
        print(f"| usual, in batches of {size:,} | | {rates} |", flush=True)


def _batch_rates(ask: Callable[..., None], count: int) -> str:
    rates = []
    for endpoint in "POST /parse/batch", "POST /geocode/batch":
        with running_server(*ONE_WORKER) as server:
            send(server.client, endpoint, invented_rows(20, _SEED + 1))
            start = usage.cpu_seconds(server.pid)
            ask(endpoint, server.client)
            rates.append(f"{count / (usage.cpu_seconds(server.pid) - start):,.0f}")
    return " | ".join(rates)


def _in_batches(texts: Sequence[str], size: int, endpoint: str, client: Any) -> None:
    for start in range(0, len(texts), size):
        send(client, endpoint, texts[start : start + size])


def _misspelt(text: str, chance: random.Random) -> str:
    """That is mostly the town."""
    last = next((word for word in reversed(text.split()) if len(word) > 4 and word.strip(",").isalpha()), "")
    return mistyped(last, chance).join(text.rsplit(last, 1)) if last else text


def _found(server: Server, texts: Sequence[str]) -> list[dict[str, Any]]:
    results = server.client.post("/geocode/batch", json={"texts": texts[:_REQUESTS]}).json()["results"]
    return [feature for result in results for feature in result["features"]]


def _measure_places(note: str, flags: Iterable[str], features: list[dict[str, Any]], typed: str) -> None:
    """Asks for the points of earlier results, and for all but the end of their names, each with its own focus."""
    points = [dict(zip(("lon", "lat"), feature["geometry"]["coordinates"], strict=True)) for feature in features]
    names = [feature["properties"][typed] or "" for feature in features]
    starts = [{"q": name[:-3], **point} for name, point in zip(names, points, strict=True) if len(name) > 4]
    with running_server(*ONE_WORKER, *flags) as server:
        _get_all(server, f"`GET /reverse`{note}", "/reverse", points)
        _get_all(server, f"`GET /autocomplete`{note}", "/autocomplete", starts)


def _get_all(server: Server, name: str, path: str, queries: Sequence[dict[str, Any]]) -> None:
    milliseconds, before = [], usage.cpu_seconds(server.pid)
    for query in queries:
        start = time.perf_counter()
        server.client.get(path, params=query).raise_for_status()
        milliseconds.append(1000 * (time.perf_counter() - start))
    rate, percentiles = len(queries) / (usage.cpu_seconds(server.pid) - before), quantiles(milliseconds, n=100)
    print(f"| {name} | {rate:,.0f} | {percentiles[49]:.1f} | {percentiles[98]:.1f} |", flush=True)
