"""Reads address files into a scratch database, from which they come back a street at a time."""

import marshal
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, select

from resolver.house_numbers import without_repeated_number
from resolver.importing.address_locator import AddressLocator
from resolver.progress import counted
from resolver.sources.addresses import AddressTable
from resolver.store.schema import columns, insert_sql, to_sql
from resolver.store.writer import create_tables
from resolver.street_names import read_street
from resolver.streets.records import Edge, Zone

# Number, unit, postcode, guessed postcode, latitude and longitude.
HouseRow = tuple[str, str, str, str, float, float]

_ROWS_IN_MEMORY = 500_000
_LONGEST_ADDRESS = 300
_NUMBER_FIRST = re.compile(r"(\d+(?:[-/]?\w|-\d+| \d/\d)?),? (.+)")
_NUMBER_LAST = re.compile(r"(.+?),? (\d+(?: ?[^\W\d]|[-/]\d+)?)")
# There "2/15" is flat 2 of number 15.
_FLAT_FIRST = frozenset({"AU", "NZ"})
_FLAT = re.compile(r"(\w+) ?/ ?(\d[\w-]*)")
# Files write these where a house has no number. A spreadsheet may also have added decimals.
_NO_NUMBER = re.compile(r"0+(?:\.0)?|s/?n|n/?a|null|none|\W+", re.IGNORECASE)

_metadata = MetaData()
_pieces = Table(
    "street_pieces",
    _metadata,
    Column("zone_id", Integer),
    *columns(Text, "identity source name"),
    Column("rows", LargeBinary),
)
_IN_ORDER = to_sql(select(_pieces).order_by(*_pieces.c["zone_id", "identity", "source"]))


class StagedStreet(NamedTuple):
    zone_id: int
    name: str
    source: str
    houses: list[HouseRow]
    edges: list[Edge]


class AddressStaging:
    def __init__(self, scratch: sqlite3.Connection, locator: AddressLocator, skipped: Counter[str]) -> None:
        self._scratch = scratch
        self._locator = locator
        self._skipped = skipped
        create_tables(scratch, _metadata)

    def add(self, table: AddressTable) -> int:
        """Returns how many rows could be used."""
        pieces: dict[tuple[Zone, str], tuple[list[HouseRow], list[Any]]] = defaultdict(lambda: ([], []))
        skipped, locate, own_country, kept = self._skipped, self._locator.locate, table.country, 0
        for record in counted(table.records, f"reading the addresses in {table.name}"):
            if record is None:
                skipped["address row that cannot be read"] += 1
                continue
            number, street, unit, city, _, _, postcode, _, line, country, point, _, edge, other_city = record
            if not (number and street and number.isdecimal() and number[0] != "0" and not street[0].isdigit()):
                number, street = _number_and_street(number, street, line)
            if not street:
                skipped["address with no street"] += 1
            elif point is None:
                skipped["address with no valid latitude and longitude"] += 1
            elif len(street) + len(number) + len(unit) + len(city) + len(postcode) > _LONGEST_ADDRESS:
                skipped[f"address of over {_LONGEST_ADDRESS} characters"] += 1
            elif isinstance(
                location := locate((city, other_city, postcode, country or own_country), point, table.source), str
            ):
                skipped[location] += 1
            else:
                if "/" in number and location.zone.country in _FLAT_FIRST and (flat := _FLAT.fullmatch(number)):
                    unit, number = flat.groups()
                houses, edges = pieces[location.zone, street]
                if edge:
                    edges.append([list(map(tuple, part)) for part in edge])
                else:
                    houses.append((number, unit, *location[1:], *point))
                kept += 1
                if not kept % _ROWS_IN_MEMORY:
                    self._flush(pieces, table.source)
        self._flush(pieces, table.source)
        return kept

    def streets(self) -> Iterator[StagedStreet]:
        """Spellings of one name in one zone are one street, under the spelling that has the most rows."""
        for (zone_id, _, source), pieces in groupby(self._scratch.execute(_IN_ORDER), itemgetter(0, 1, 2)):
            houses, edges, sizes = [], [], Counter[str]()
            for *_, name, rows in pieces:
                own_houses, own_edges = marshal.loads(rows)
                houses += own_houses
                edges += [Edge(*edge) for edge in own_edges]
                sizes[name] += len(own_houses) + len(own_edges)
            yield StagedStreet(zone_id, max(sizes, key=sizes.__getitem__), source, houses, edges)

    def _flush(self, pieces: dict[tuple[Zone, str], Any], source: str) -> None:
        staged = []
        for (zone, name), rows in pieces.items():
            if identity := read_street(name, zone.country).identity:
                staged.append((zone.id, identity, source, name, marshal.dumps(rows)))
            else:
                self._skipped["address with no street"] += sum(map(len, rows))
        self._scratch.executemany(insert_sql(_pieces), staged)
        pieces.clear()


def _number_and_street(number: str, street: str, line: str) -> tuple[str, str]:
    if street or not line:
        number = "" if _NO_NUMBER.fullmatch(number) else number.removesuffix(".0")
        return number, without_repeated_number(street, number)
    if found := _NUMBER_FIRST.fullmatch(line):
        return found[1], found[2]
    return (found[2], found[1]) if (found := _NUMBER_LAST.fullmatch(line)) else ("", line)
