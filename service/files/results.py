"""The columns that a run adds: their names, and their cells for an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from model_store.labels import TAGS
from service.files.column_names import name_key
from service.files.table import Result

NO_MATCH = "No place matches."
NO_PARTS = "No part of an address was found."
NUMBER_TYPES = {"lat": float, "lon": float, "confidence": float, "uncertainty_m": int}

_PLACE_PROPERTIES = ("label", "layer", "match", "confidence", "uncertainty_m")
_OUTCOMES = {"geocode": ("lat", "lon", *_PLACE_PROPERTIES, "error"), "parse": ("country_code", "confidence", "error")}
_NO_PLACE = (None,) * (len(_OUTCOMES["geocode"]) - 1)
_NORMAL_FORMS = ("formatted", "match_key")
_USUAL_TAGS = ("house_number", "street_prefix", "street", "street_suffix", "unit", "po_box", "venue")
_PLACE_TAGS = ("dependent_locality", "locality", "subregion", "region", "postcode", "country")
_TAGS = tuple(dict.fromkeys((*_USUAL_TAGS, *_PLACE_TAGS, *TAGS)))
_PARTS = ("full_street", *_TAGS)
_PREFIX = "waypost"


@dataclass(frozen=True)
class Task:
    operation: Literal["parse", "geocode"]
    options: Mapping[str, Any]
    """The API's options for every row, already checked."""

    @property
    def outcome_names(self) -> tuple[str, ...]:
        return _OUTCOMES[self.operation] + (_NORMAL_FORMS if self.options.get("normalize") else ())

    @property
    def names(self) -> tuple[str, ...]:
        return self.outcome_names + _PARTS

    def names_beside(self, taken: Sequence[str]) -> list[str]:
        """A whole group takes a prefix if one of its names is taken, so our `lon` never stands by the user's `lat`."""
        return [name for group in (self.outcome_names, _PARTS) for name in free_names(group, taken)]

    def failure(self, reason: str | None) -> Result:
        return [reason if name == "error" else None for name in self.names]

    def result(self, answer: Mapping[str, Any]) -> Result:
        error = answer["error"]["detail"] if "error" in answer else None
        if self.operation == "parse":
            parse = answer
            cells = [parse["country_code"], parse["confidence"], error or (None if parse["components"] else NO_PARTS)]
        elif features := answer["features"]:
            parse, (lon, lat) = answer["parse"], features[0]["geometry"]["coordinates"]
            cells = [lat, lon, *map(features[0]["properties"].get, _PLACE_PROPERTIES), None]
        else:
            parse, cells = answer["parse"], [*_NO_PLACE, error or NO_MATCH]
        if self.options.get("normalize"):
            cells += map(parse.get, _NORMAL_FORMS)
        cells.append(parse["full_street"])
        cells += map(parse["components"].get, _TAGS)
        return cells


def earlier_results(names: Sequence[str]) -> set[int]:
    """The positions of the parts that an earlier run added, which are not the user's address."""
    positions: set[int] = set()
    for start, name in enumerate(names):
        prefix = name.removesuffix(_PARTS[0])
        if prefix != name and list(names[start : start + len(_PARTS)]) == [prefix + part for part in _PARTS]:
            positions.update(range(start, start + len(_PARTS)))
    return positions


def free_names(group: Sequence[str], taken: Sequence[str]) -> list[str]:
    """With the first prefix that leaves none of them like a taken name, in any case or punctuation."""
    taken_keys = set(map(name_key, taken))
    prefixes = ("" if attempt == 0 else f"{_PREFIX}{attempt if attempt > 1 else ''}_" for attempt in count())
    candidates = ([prefix + name for name in group] for prefix in prefixes)
    return next(names for names in candidates if taken_keys.isdisjoint(map(name_key, names)))
