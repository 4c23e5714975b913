"""Zones, streets and their houses, as a gazetteer stores them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import orjson

from model_store.text.folding import fold_words
from model_store.text.postcodes import postcode_key
from resolver.geometry import Box, Point
from resolver.sectors import FULL_CODE_COUNTRIES, STEPS_PER_DEGREE, district_of
from resolver.street_names import StreetName, read_street

# Part of the gazetteer's format, as is the layout of `labels` and `edges` in `Street`.
HOUSE_LAYOUT = np.dtype([("value", "<i4"), ("lat", "<i4"), ("lon", "<i4")])
LEFT, RIGHT = 1, -1
# Further apart, two points with one number are two houses, as on two streets of one name.
SAME_HOUSE_KM = 0.15

_ZIP_DIGITS, _ZIP_PLUS_FOUR_DIGITS = 5, 9
_CACHE_ENTRIES = 4096


@lru_cache(_CACHE_ENTRIES)
def postal_district(postcode: str) -> str:
    """The key of the ordinary postcode: without the part that tells single blocks apart."""
    key = postcode_key(postcode)
    if key.isdigit():
        return key[:_ZIP_DIGITS] if len(key) == _ZIP_PLUS_FOUR_DIGITS else key
    return next(filter(None, (district_of(country, key) for country in FULL_CODE_COUNTRIES)), key)


class Zone(NamedTuple):
    """The addresses of one town. It `is_guessed` if the file did not say which town they are in."""

    id: int
    country: str
    town_id: int
    is_guessed: bool
    other_town_id: int | None = None
    """Where the file names both the post office's town and the municipality."""


class House(NamedTuple):
    """A point on a street. One with no number only shows where the street runs."""

    value: int
    number: str
    unit: str
    postcode: str
    guessed_postcode: str
    """Where the file gives none, the one that its position suggests."""
    lat: float
    lon: float


class NumberRange(NamedTuple):
    """The numbers along one side of an edge, from its start to its end."""

    first: int
    last: int
    side: int
    postcode: str


class Edge(NamedTuple):
    """A stretch of a street's centre line."""

    points: Sequence[Point]
    ranges: Sequence[NumberRange]


def pack_houses(houses: Sequence[House]) -> tuple[bytes, str]:
    """Sorted houses as an array, and a line for each. A number that is only its value is left out of the line."""
    steps = [(house[0], round(house[-2] * STEPS_PER_DEGREE), round(house[-1] * STEPS_PER_DEGREE)) for house in houses]
    lines = [
        f"{'' if number == str(value) else number}\t{unit}\t{postcode}\t{guess}"
        for value, number, unit, postcode, guess, _, _ in houses
    ]
    return np.array(steps, HOUSE_LAYOUT).tobytes(), "\n".join(lines)


def pack_edges(edges: Sequence[Edge]) -> bytes | None:
    return orjson.dumps(edges, default=list) if edges else None


class Street:
    """What one kind of file says of one street in one zone. Its houses are unpacked only as they are needed."""

    def __init__(
        self,
        zone: Zone,
        name: str,
        source: str,
        districts: str,
        box: Box,
        houses: bytes,
        labels: str,
        edges: bytes | None,
    ) -> None:
        self.zone = zone
        self.name = name
        self.source = source
        self.districts = districts.split()
        self.box = box
        self.centre = box.centre
        self._array = np.frombuffer(houses, HOUSE_LAYOUT)
        self._labels = labels
        self._edges = edges

    @cached_property
    def letters(self) -> str:
        """The name as written, folded."""
        return "".join(fold_words(self.name))

    @cached_property
    def reading(self) -> StreetName:
        return read_street(self.name, self.zone.country)

    @property
    def house_count(self) -> int:
        return len(self._array)

    @cached_property
    def edges(self) -> list[Edge]:
        return [
            Edge([Point(*point) for point in points], [NumberRange(*numbers) for numbers in ranges])
            for points, ranges in orjson.loads(self._edges or b"[]")
        ]

    def house(self, index: int) -> House:
        value, lat, lon = self._array.item(index)
        number, *others = self._lines[index].split("\t")
        number = number or (str(value) if value >= 0 else "")
        return House(value, number, *others, lat / STEPS_PER_DEGREE, lon / STEPS_PER_DEGREE)  # type: ignore[call-arg, arg-type]

    def houses_at(self, value: int) -> list[House]:
        return list(map(self.house, range(bisect_left(self._values, value), bisect_right(self._values, value))))

    def houses_below(self, value: int) -> Iterator[House]:
        """The numbered ones, the nearest first."""
        return map(self.house, reversed(range(bisect_left(self._values, 0), bisect_left(self._values, value))))

    def houses_above(self, value: int) -> Iterator[House]:
        return map(self.house, range(bisect_right(self._values, value), self.house_count))

    def house_points(self) -> tuple[np.ndarray, np.ndarray]:
        """Latitudes and longitudes."""
        return self._array["lat"] / STEPS_PER_DEGREE, self._array["lon"] / STEPS_PER_DEGREE

    def points(self) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The latitude, longitude and postcode of each house and of each bend in the centre line."""
        lats, lons = self.house_points()
        postcodes = ["".join(line.split("\t")[2:]) for line in self._lines[: self.house_count]]
        bends = [(*point, numbers.postcode) for edge in self.edges for numbers in edge.ranges for point in edge.points]
        bends += [(*point, "") for edge in self.edges if not edge.ranges for point in edge.points]
        if not bends:
            return lats, lons, postcodes
        more_lats, more_lons, more_postcodes = zip(*bends, strict=True)
        return np.append(lats, more_lats), np.append(lons, more_lons), [*postcodes, *more_postcodes]

    @cached_property
    def _values(self) -> list[int]:
        return self._array["value"].tolist()

    @cached_property
    def _lines(self) -> list[str]:
        return self._labels.split("\n")
