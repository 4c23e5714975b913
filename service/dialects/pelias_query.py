"""Reads Pelias' parameters, keeping the cleaned values and the warnings that its answer repeats."""

import math
from typing import Any

from starlette.requests import Request

from resolver.sources.address_layouts import BAN, NAD, OVERTURE, OWN_TABLE, TIGER
from service.answers import Feature
from service.dialects.parameters import Parameters, preferred_language, quoted
from service.dialects.pelias_places import LAYERS
from service.errors import InvalidRequest
from service.limits import MAX_LIMIT

_MAX_TEXT_LENGTH = 140
_DEFAULT_SIZE, _MAX_SIZE = 10, 40
_DEFAULT_CIRCLE_KM = 50
_MAX_REVERSE_KM = 5
_LEAST_RADIUS_KM = 0.00001
_SHORT_SOURCES = {"wof": "whosonfirst", "osm": "openstreetmap", "oa": "openaddresses", "gn": "geonames"}
_OWN_SOURCES = BAN, NAD, OVERTURE, OWN_TABLE, TIGER
_SOURCES = _SHORT_SOURCES | {source: source for source in (*_SHORT_SOURCES.values(), *_OWN_SOURCES)}
_RADIUS = "boundary.circle.radius"


class PeliasQuery(Parameters):
    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.cleaned: dict[str, Any] = {}
        self.focus: dict[str, float] = {}
        self._warnings: list[str] = []
        self._size: int | None = None
        self._sources: list[str] = []
        for name, values in self.given.items():
            if len(values) > 1:
                raise InvalidRequest(f"{quoted(name)} is given more than once.")
        self.refuse("boundary.gid", "use boundary.country, boundary.rect or boundary.circle")
        self.refuse("categories", "Waypost has no venues")
        if self.text("lang") and not preferred_language(self.text("lang")):
            self._warnings.append("lang is not a language tag, and was ignored.")
        self.lang = self.cleaned["lang"] = self.language("lang") or "en"

    def text(self, name: str) -> str:
        if text := super().text(name):
            self.cleaned[name] = text
        return text

    def number(self, name: str, least: float, most: float) -> float | None:
        if (number := super().number(name, least, most)) is not None:
            self.cleaned[name] = number
        return number

    def listed(self, name: str) -> list[str]:
        if items := super().listed(name):
            self.cleaned[name] = items
        return items

    def search_text(self) -> str:
        text = self.required_text("text")
        if len(text) > _MAX_TEXT_LENGTH:
            self._warnings.append(f"text was cut to its first {_MAX_TEXT_LENGTH} characters.")
            text = self.cleaned["text"] = text[:_MAX_TEXT_LENGTH]
        return text

    def options(self) -> dict[str, Any]:
        """Those of searches in both directions. The places found must then pass through `kept`."""
        self._size = int(self._clamped("size", self.integer("size", _DEFAULT_SIZE), 1, _MAX_SIZE))
        self._sources = [_SOURCES[source] for source in self.choices("sources", _SOURCES)]
        self._warnings += [f"Waypost has no layer {own}." for own in self.choices("layers", LAYERS) if not LAYERS[own]]
        return {
            "limit": MAX_LIMIT if self._sources else self._size,
            "lang": self.lang,
            "country": self.countries("boundary.country"),
            "layers": self.layers("layers", LAYERS),
            "bbox": self._rectangle(),
        }

    def search_options(self) -> dict[str, Any]:
        self.focus = self.point("focus.point.lat", "focus.point.lon")
        radius = self.number(_RADIUS, _LEAST_RADIUS_KM, math.inf)
        centre = self.point("boundary.circle.lat", "boundary.circle.lon", is_required=radius is not None)
        circle = f"{centre['lat']},{centre['lon']},{radius or _DEFAULT_CIRCLE_KM}" if centre else None
        return self.options() | self.focus | {"circle": circle}

    def reverse_radius(self) -> float | None:
        for name in "boundary.circle.lat", "boundary.circle.lon":
            self.refuse(name, "in a reverse search the circle lies around the point")
        radius = self.number(_RADIUS, _LEAST_RADIUS_KM, math.inf)
        return radius and self._clamped(_RADIUS, radius, _LEAST_RADIUS_KM, _MAX_REVERSE_KM)

    def kept(self, found: list[Feature]) -> list[Feature]:
        kept = [feature for feature in found if not self._sources or feature["properties"]["source"] in self._sources]
        if found and not kept:
            self._warnings.append(
                f"sources ruled out every place. The best is from {found[0]['properties']['source']}."
            )
        return kept[: self._size]

    def all_warnings(self) -> list[str]:
        """Call it last: a parameter that has not been read by then is unknown."""
        unread = (name for name, [value] in self.given.items() if value and name not in self.cleaned)
        return self._warnings + [f"Unknown parameter {quoted(name)}." for name in unread]

    def _rectangle(self) -> str | None:
        least = self.point("boundary.rect.min_lat", "boundary.rect.min_lon")
        most = self.point("boundary.rect.max_lat", "boundary.rect.max_lon", is_required=bool(least))
        if not most:
            return None
        if not least or least["lat"] > most["lat"]:
            raise InvalidRequest("boundary.rect needs all four sides, and min_lat may not exceed max_lat.")
        return f"{least['lon']},{least['lat']},{most['lon']},{most['lat']}"

    def _clamped(self, name: str, asked: float, least: float, most: float) -> float:
        used = self.cleaned[name] = max(least, min(asked, most))
        if used != asked:
            self._warnings.append(f"{name} is out of range, so {used} was used.")
        return used
