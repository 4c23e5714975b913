"""One address's answer as a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from service.terminal.escaping import visible

_METRES_PER_KM = 1000
_NUMBER_COLUMNS = ("confidence", "lat", "lon", "within", "score")


def show_parse(parse: Mapping[str, Any]) -> None:
    spans = [(span["tag"], span["text"], _percent(span["confidence"])) for span in parse["spans"]]
    if not spans:
        _line("No part of an address was found.")
        return
    _table(("part", "text", "confidence"), spans)
    _line(f"Country {parse['country_code']}. Confidence in the whole parse {_percent(parse['confidence'])}.")
    _normal_forms(parse)


def show_places(answer: Mapping[str, Any]) -> None:
    parse = answer["parse"]
    if answer["features"]:
        _table(("place", "layer", "match", "confidence", "lat", "lon", "within"), map(_place, answer["features"]))
    else:
        _line("No place matches.")
    if parse["spans"]:
        _line("Read as " + ", ".join(f"{span['tag']} “{span['text']}”" for span in parse["spans"]))
    _normal_forms(parse)
    if candidates := answer.get("debug", {}).get("candidates"):
        _table(("candidate", "score", "terms, as value × weight"), map(_candidate, candidates))


def _place(feature: Mapping[str, Any]) -> Sequence[str]:
    place, (lon, lat) = feature["properties"], feature["geometry"]["coordinates"]
    metres = place["uncertainty_m"]
    within = f"{metres} m" if metres < _METRES_PER_KM else f"{metres / _METRES_PER_KM:,.1f} km"
    return place["label"], place["layer"], place["match"], _percent(place["confidence"]), str(lat), str(lon), within


def _candidate(candidate: Mapping[str, Any]) -> Sequence[str]:
    terms = (f"{name} {term['value']:g} × {term['weight']:g}" for name, term in candidate["terms"].items())
    return candidate["label"], f"{candidate['score']:.2f}", ", ".join(terms)


def _normal_forms(parse: Mapping[str, Any]) -> None:
    for name in ("formatted", "match_key"):
        if name in parse:
            _line(f"{name}: {parse[name] or 'none'}")


def _percent(chance: float) -> str:
    return f"{chance:.1%}"


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = (
        Column(name, justify="right", no_wrap=True) if name in _NUMBER_COLUMNS else Column(name, overflow="fold")
        for name in headers
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(_plain, row))
    Console().print(table)


def _line(text: str) -> None:
    Console().print(_plain(text))


def _plain(text: str) -> Text:
    """rich reads markup and emoji codes in a string, but not in a `Text`."""
    return Text(visible(text))
