"""Reads JSON lines, and writes them or GeoJSON. A line's own text is kept, so no number in it is rounded."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

import orjson

from service.errors import InvalidRequest
from service.files.delimited import unmarked_lines
from service.files.results import Task
from service.files.source import Source
from service.files.table import Result, Row, Table, cell_text, check_width, unique_names

_UNREAD = "unread_line"
_NOT_AN_OBJECT = "The line is not a JSON object."
_DOCUMENT_STARTS = ("[", "{")


def read_json_lines(source: Source) -> Table:
    """The table's names grow as new keys are met."""
    positions: dict[str, int] = {}
    names: list[str] = []

    def rows() -> Iterator[Row]:
        for line in map(str.strip, unmarked_lines(source)):
            fields, fault = _object(line) if line else {}, None
            if fields is None:
                if not names and (line in _DOCUMENT_STARTS or line.startswith("[")):
                    raise InvalidRequest(f"{source.name} must have one object on each line, as `jq -c '.[]'` writes.")
                fields, fault = {_UNREAD: line}, _NOT_AN_OBJECT
            if not fields.keys() <= positions.keys():
                for name in fields:
                    positions.setdefault(name, len(positions))
                check_width(len(positions))
                names[:] = positions
            yield Row(list(map(fields.get, names)), orjson.dumps(fields).decode() if fault else line, fault)

    return Table("jsonl", names, rows)


class JsonLinesWriter:
    def __init__(self, out: IO[bytes], table: Table, task: Task) -> None:
        self._out = out
        self._table = table
        self._task = task
        self._own_names: list[str] = []
        self._added: list[str] = []

    def write(self, rows: Sequence[Row], results: Sequence[Result]) -> None:
        # A later line of a pipe may bring a key that we have been using.
        if len(self._own_names) != len(self._table.names):
            self._own_names = unique_names(self._table.names)
            self._added = self._task.names_beside(self._own_names)
        self._out.write(b"".join(map(self._line, rows, results)))

    def finish(self) -> None:
        """Every line is complete in itself."""

    def _line(self, row: Row, result: Result) -> bytes:
        return b"\n" if row.original == "" else self._merged(self._own_object(row), result) + b"\n"

    def _own_object(self, row: Row) -> bytes:
        return row.original.encode() if self._table.format == "jsonl" else self._encoded(row)

    def _encoded(self, row: Row) -> bytes:
        names, cells = self._own_names, row.cells
        if len(cells) > len(names):
            names = unique_names([*names, *[""] * (len(cells) - len(names))])
        fields = dict.fromkeys(names) | dict(zip(names, cells, strict=False))
        try:
            return orjson.dumps(fields, cell_text)
        except TypeError:  # an integer of over 64 bits
            return json.dumps(fields, default=cell_text).encode()

    def _merged(self, own: bytes, result: Result) -> bytes:
        added = orjson.dumps(dict(zip(self._added, result, strict=True)))
        return own[:-1] + b"," + added[1:] if own[1:-1].strip() else added


class GeoJsonWriter(JsonLinesWriter):
    """A feature for each row. One with no place has a null geometry."""

    def __init__(self, out: IO[bytes], table: Table, task: Task) -> None:
        super().__init__(out, table, task)
        self._joint = b"\n"
        out.write(b'{"type":"FeatureCollection","features":[')

    def finish(self) -> None:
        self._out.write(b"\n]}\n")

    def _line(self, row: Row, result: Result) -> bytes:
        lat, lon = result[:2]
        geometry = orjson.dumps(None if lat is None else {"type": "Point", "coordinates": (lon, lat)})
        own = self._own_object(row)
        if b"NaN" in own or b"Infinity" in own:
            # Python writes these, and no map reads them.
            own = self._encoded(row)
        joint, self._joint = self._joint, b",\n"
        return b'%b{"type":"Feature","geometry":%b,"properties":%b}' % (joint, geometry, self._merged(own, result))


def _object(line: str) -> dict[str, Any] | None:
    """Unlike orjson, the standard library keeps a long integer whole."""
    with suppress(ValueError, RecursionError):
        fields = json.loads(line)
        if "\\ud" in line or "\\uD" in line:
            # A lone surrogate is no text, and raises here.
            json.dumps(fields, ensure_ascii=False).encode()
        return fields if isinstance(fields, dict) else None
    return None
