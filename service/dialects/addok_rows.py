"""What each row of an addok upload asks, and the cells that answer it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from service import operations
from service.answers import Feature
from service.api.work import Work
from service.dialects.addok_places import (
    MAX_QUERY_LENGTH,
    NO_CITYCODES,
    in_postcode,
    layers_filter,
    properties,
    search_item,
)
from service.errors import InvalidRequest
from service.files.column_names import name_key
from service.files.columns import listing, position_of
from service.files.queries import Item, Question, address_text
from service.files.results import free_names
from service.files.table import Result, Row, Table
from service.limits import MAX_LIMIT

if TYPE_CHECKING:
    from resolver.resolve import Resolver

_PROPERTIES = ("type", "id", "housenumber", "name", "street", "postcode", "city", "context", "citycode")
_LAST_COLUMNS = (*(f"result_{name}" for name in _PROPERTIES), "result_status")
_COORDINATE_NAMES = {"lat": ("latitude", "lat"), "lon": ("longitude", "lon", "lng")}
_OK, _NOT_FOUND, _SKIPPED, _ERROR = "ok", "not-found", "skipped", "error"
_MIN_SCORE = 0.5
_SCORE_DECIMALS = 2
_BEST_AND_NEXT = 2


def field(form: FormData, name: str) -> str:
    values = _fields(form, name)
    if len(set(values)) > 1:
        raise InvalidRequest(f"{name} is given more than once.")
    return values[0] if values else ""


class Lookup(ABC):
    """Making one checks the form against the table, and raises `InvalidRequest` or an `HTTPException`."""

    columns: tuple[str, ...]

    def __init__(self, form: FormData, table: Table, resolver: "Resolver", work: Work) -> None:
        if field(form, "citycode"):
            raise InvalidRequest(NO_CITYCODES)
        self._resolver, self._work = resolver, work
        named = {name: field(form, name) for name in ("type", "postcode", "lat", "lon")}
        self._positions = {name: position_of(column, table.names) for name, column in named.items() if column}
        # Clients of the BAN ask for columns that only it has. Those come back empty.
        self._added = list(dict.fromkeys(_fields(form, "result_columns"))) or list(self.columns)
        if unknown := [name for name in self._added if name not in self.columns and not name.startswith("result_")]:
            raise InvalidRequest(f"{unknown[0]!r} is not one of the result_columns: {', '.join(self.columns)}.")

    @staticmethod
    @abstractmethod
    def wanted(form: FormData) -> Sequence[str]:
        """The names by which to find the header."""

    @abstractmethod
    def _item(self, row: Row) -> Item | None: ...

    @abstractmethod
    def answer(self, items: list[Item]) -> Iterable[Result]: ...

    def ask(self, row: Row) -> Question:
        try:
            return _ERROR if row.fault else self._item(row) or _SKIPPED
        except InvalidRequest:
            return _ERROR

    def names_beside(self, taken: Sequence[str]) -> list[str]:
        groups = [[name for name in self._added if name.startswith("result_") == is_result] for is_result in (0, 1)]
        names = {name: free for group in groups for name, free in zip(group, free_names(group, taken), strict=True)}
        return [names[name] for name in self._added]

    def failure(self, status: str | None) -> Result:
        return list(map({"result_status": status}.get, self._added))

    def _found(self, place: dict[str, Any], own: dict[str, Any]) -> Result:
        cells = {f"result_{name}": value for name, value in place.items()} | own | {"result_status": _OK}
        return list(map(cells.get, self._added))

    def _cell(self, row: Row, name: str) -> str:
        position = self._positions.get(name, len(row.cells))
        return address_text(row.cells[position]) if position < len(row.cells) else ""

    def _point(self, row: Row) -> Item:
        cells = {name: self._cell(row, name) for name in _COORDINATE_NAMES}
        if not any(cells.values()):
            return {}
        point = {name: _number(cell) for name, cell in cells.items()}
        if not (abs(point["lat"]) <= 90 and abs(point["lon"]) <= 180):
            raise InvalidRequest("The coordinates are not a point.")
        return point


class SearchLookup(Lookup):
    columns = ("latitude", "longitude", "result_label", "result_score", "result_score_next", *_LAST_COLUMNS)

    def __init__(self, form: FormData, table: Table, resolver: "Resolver", work: Work) -> None:
        super().__init__(form, table, resolver, work)
        self._text_positions = [position_of(name, table.names) for name in _fields(form, "columns")]
        self._min_score = _number(field(form, "min_score") or str(_MIN_SCORE))
        if math.isnan(self._min_score):
            raise InvalidRequest("min_score must be a number.")
        if ("lat" in self._positions) != ("lon" in self._positions):
            raise InvalidRequest("Both lat and lon are required.")
        for number, row in enumerate(table.rows(), len(table.top) + 1):
            if (length := len(self._text(row))) > MAX_QUERY_LENGTH:
                detail = (
                    f"Row {number} is too long: its query has {length} characters, and may have {MAX_QUERY_LENGTH}."
                )
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)

    @staticmethod
    def wanted(form: FormData) -> Sequence[str]:
        return _fields(form, "columns")

    def answer(self, items: list[Item]) -> Iterable[Result]:
        answers = self._work.geocode_batch([item["search"] for item in items])
        for item, answer in zip(items, answers, strict=True):
            yield self._result(in_postcode(answer["features"], item["postcode"])[:_BEST_AND_NEXT])

    def _text(self, row: Row) -> str:
        cells = [row.cells[index] for index in self._text_positions if index < len(row.cells)]
        return " ".join(filter(None, map(address_text, cells if self._text_positions else row.cells)))

    def _item(self, row: Row) -> Item | None:
        if not (text := self._text(row)):
            return None
        postcode = self._cell(row, "postcode")
        item = search_item(text, _BEST_AND_NEXT, self._cell(row, "type"), postcode)
        return {"search": item | self._point(row), "postcode": postcode}

    def _result(self, features: list[Feature]) -> Result:
        places = list(map(properties, features))
        if not places or places[0]["score"] <= self._min_score:
            return self.failure(_NOT_FOUND)
        lon, lat = features[0]["geometry"]["coordinates"]
        score, next_score, *_ = (*(round(place["score"], _SCORE_DECIMALS) for place in places), 0)
        own = {"latitude": lat, "longitude": lon, "result_score": score, "result_score_next": next_score}
        return self._found(places[0], own)


class ReverseLookup(Lookup):
    columns = ("result_latitude", "result_longitude", "result_label", "result_distance", *_LAST_COLUMNS)

    def __init__(self, form: FormData, table: Table, resolver: "Resolver", work: Work) -> None:
        super().__init__(form, table, resolver, work)
        keys = list(map(name_key, table.names))
        for axis, names in _COORDINATE_NAMES.items():
            if axis not in self._positions:
                if not (name := next((name for name in names if name in keys), None)):
                    raise InvalidRequest(f"The file needs a column named {' or '.join(names)}. {listing(table.names)}")
                self._positions[axis] = position_of(name, table.names)

    @staticmethod
    def wanted(form: FormData) -> Sequence[str]:
        return [name for axis, names in _COORDINATE_NAMES.items() for name in _fields(form, axis) or names]

    def answer(self, items: list[Item]) -> Iterable[Result]:
        for item in items:
            features = operations.reverse(self._resolver, item["reverse"])["features"]
            if not (features := in_postcode(features, item["postcode"])):
                yield self.failure(_NOT_FOUND)
                continue
            lon, lat = features[0]["geometry"]["coordinates"]
            yield self._found(properties(features[0]), {"result_latitude": lat, "result_longitude": lon})

    def _item(self, row: Row) -> Item | None:
        if not (point := self._point(row)):
            return None
        postcode = self._cell(row, "postcode")
        options = {"limit": MAX_LIMIT if postcode else 1, "layers": layers_filter(self._cell(row, "type"))}
        return {"reverse": point | options, "postcode": postcode}


def _fields(form: FormData, name: str) -> list[str]:
    return [value for value in form.getlist(name) if isinstance(value, str) and value]


def _number(text: str) -> float:
    """NaN if it is none. French spreadsheets write a decimal comma."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
