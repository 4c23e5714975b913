"""Reads a query string as the peers do, with messages in the dialect's own names."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import parse_qsl

import pycountry
from starlette.requests import Request

from service.errors import InvalidRequest
from service.inputs import COUNTRY_CODES

ALPHA_3 = {country.alpha_2: country.alpha_3 for country in pycountry.countries} | {"XK": "XKX"}

_ALPHA_2 = {code: code for code in COUNTRY_CODES} | {long: short for short, long in ALPHA_3.items()}
_LANGUAGE = re.compile(r"\s*([A-Za-z]{2,3})(?:[-_][\w-]*)?\s*(?:;\s*q=([01](?:\.[0-9]*)?)\s*)?")
_LONGEST_QUOTE = 40
_BOX_NUMBERS = 4


class Parameters:
    """A blank value is the same as none. Every method raises `InvalidRequest` for a value that cannot be used."""

    def __init__(self, request: Request) -> None:
        self._header_languages = request.headers.get("accept-language", "")
        self.given: dict[str, list[str]] = defaultdict(list)
        try:
            for name, value in parse_qsl(request.scope["query_string"].decode(), True, errors="strict"):
                self.given[name].append(value.strip())
        except UnicodeDecodeError:
            raise InvalidRequest("The query string is not valid UTF-8.") from None

    def text(self, name: str) -> str:
        values = set(filter(None, self.given.get(name, ())))
        if len(values) > 1:
            raise InvalidRequest(f"{name} is given more than once.")
        return values.pop() if values else ""

    def required_text(self, name: str) -> str:
        if not (text := self.text(name)):
            raise InvalidRequest(f"{name} is required.")
        return text

    def listed(self, name: str) -> list[str]:
        """The items of a comma list, or of a repeated parameter."""
        items = ",".join(self.given.get(name, ())).split(",")
        return list(dict.fromkeys(filter(None, map(str.strip, items))))

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        return _chosen(name, self.text(name), choices) if self.text(name) else default

    def choices(self, name: str, choices: Collection[str]) -> list[str]:
        return [_chosen(name, item, choices) for item in self.listed(name)]

    def integer(self, name: str, default: int) -> int:
        try:
            return int(self.text(name) or default)
        except ValueError:
            raise InvalidRequest(f"{name} must be a whole number.") from None

    def number(self, name: str, least: float, most: float) -> float | None:
        return _number(name, self.text(name), least, most) if self.text(name) else None

    def point(self, lat_name: str = "lat", lon_name: str = "lon", *, is_required: bool = False) -> dict[str, float]:
        """As the `lat` and `lon` of an item. Empty if it is not given."""
        lat, lon = self.number(lat_name, -90, 90), self.number(lon_name, -180, 180)
        if lat is not None and lon is not None:
            return {"lat": lat, "lon": lon}
        if is_required or lat is not None or lon is not None:
            raise InvalidRequest(f"Both {lat_name} and {lon_name} are required.")
        return {}

    def corners(self, name: str) -> list[float]:
        """Longitude, latitude, longitude, latitude; or nothing. A web map's view may reach past the globe's edges."""
        if not (text := self.text(name)):
            return []
        if text.count(",") + 1 != _BOX_NUMBERS:
            raise InvalidRequest(f"{name} must be four numbers: longitude, latitude, longitude, latitude.")
        numbers = [_number(f"Each part of {name}", part, -math.inf, math.inf) for part in text.split(",")]
        return [clamp(number, -edge, edge) for number, edge in zip(numbers, (180, 90, 180, 90), strict=True)]

    def countries(self, name: str) -> str | None:
        """As the `country` of an item."""
        for code in (codes := self.listed(name)):
            if code.upper() not in _ALPHA_2:
                raise InvalidRequest(f"{name}: {quoted(code)} is not an ISO 3166-1 country code, such as US or GB.")
        return ",".join(_ALPHA_2[code.upper()] for code in codes) or None

    def layers(self, name: str, meanings: Mapping[str, Iterable[str]]) -> str | None:
        """As the `layers` of an item. `meanings` gives Waypost's layers for each of the peer's, and may give none."""
        asked = self.choices(name, meanings)
        layers = dict.fromkeys(layer for own in asked for layer in meanings[own])
        if asked and not layers:
            raise InvalidRequest(f"{name}={','.join(asked)} is not supported: Waypost has no such places.")
        return ",".join(layers) or None

    def language(self, name: str) -> str | None:
        """The parameter's first choice, or else that of the Accept-Language header."""
        return preferred_language(self.text(name)) or preferred_language(self._header_languages)

    def refuse(self, name: str, reason: str) -> None:
        """For a filter that cannot be honoured."""
        if self.listed(name):
            raise InvalidRequest(f"The filter {name} is not supported: {reason}.")


def preferred_language(languages: str) -> str | None:
    """From a list such as "fr-CH, de;q=0.8"."""
    weighted = [(found[1], float(found[2] or 1)) for found in map(_LANGUAGE.fullmatch, languages.split(",")) if found]
    language, weight = max(weighted, key=lambda pair: pair[1], default=("", 0))
    return language.lower() if weight else None


def clamp(number: float, least: float, most: float) -> float:
    return max(least, min(number, most))


def quoted(text: str) -> str:
    return repr(text[:_LONGEST_QUOTE])


def _chosen(name: str, value: str, choices: Collection[str]) -> str:
    if value.lower() not in choices:
        raise InvalidRequest(f"{name}: {quoted(value)} is not one of {', '.join(choices)}.")
    return value.lower()


def _number(name: str, text: str, least: float, most: float) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InvalidRequest(f"{name} must be a number.")
    if not least <= number <= most:
        raise InvalidRequest(f"{name} must be from {least} to {most}.")
    return number
