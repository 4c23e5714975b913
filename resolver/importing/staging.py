"""Holds a build's records on disk until each country's turn, so that memory does not grow with the sources."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from sqlalchemy import Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text, bindparam, select

from model_store.text.postcodes import postcode_key
from resolver.geometry import Point
from resolver.importing.wof_records import WofDetails, WofPostcode
from resolver.records import LOCALITY, POSTALCODE, Place, Postcode
from resolver.sectors import district_of, sector_prefix
from resolver.sources.geonames import PostalRow
from resolver.store.schema import insert_sql, to_sql
from resolver.store.writer import create_tables

FULL_POSTCODES = "full postcodes"
# A source with fewer of a country's towns, say, than this share of another's does not cover them. It only adds some.
_COVERING_SHARE = 0.1


class Origin(IntEnum):
    """A later one replaces an earlier one."""

    EMBEDDED = 0
    GEONAMES = 1
    WOF = 2


# An origin and an id.
Ref = tuple[int, int]
PostalRecord = Postcode | PostalRow | WofPostcode


class Staged(NamedTuple):
    origin: Origin
    place: Place
    details: WofDetails | None = None

    @property
    def ref(self) -> Ref:
        return self.origin, self.place.id

    @property
    def geonames_id(self) -> str | None:
        return self.details.concordances.get("gn:id") if self.details else str(self.place.id)


_metadata = MetaData()
_places = Table(
    "places",
    _metadata,
    Column("id", Integer, primary_key=True),
    Column("origin", Integer, primary_key=True),
    Column("country", Text),
    Column("is_town", Boolean),
    Column("lastmodified", Integer),
    Column("record", LargeBinary),
    Index("places_in_order", "country", "is_town", "id", "origin"),
)
# An ordinary code's sector is empty.
_postcodes = Table(
    "postcodes",
    _metadata,
    *[Column(name, Text) for name in ("country", "sector", "place_name")],
    *[Column(name, Float) for name in ("rough_lat", "rough_lon")],
    Column("origin", Integer),
    Column("record", LargeBinary),
    Index("postcodes_in_order", "country", "sector"),
)
_successors = Table("successors", _metadata, Column("id", Integer, primary_key=True), Column("successor_id", Integer))
_ADD_SUCCESSOR = insert_sql(_successors)
_SUCCESSOR = to_sql(select(_successors.c.successor_id).where(_successors.c.id == bindparam("id")))
_IS_PLACE = (_places.c.origin == bindparam("origin")) & (_places.c.id == bindparam("id"))
_ADD_PLACE = insert_sql(_places)
_RENEW_PLACE = to_sql(
    _places.update()
    .values(record=bindparam("new"), lastmodified=bindparam("when"))
    .where(_IS_PLACE, _places.c.lastmodified < bindparam("when"), _places.c.country == bindparam("where"))
)
_PLACE = to_sql(select(_places.c.record).where(_IS_PLACE))
_PLACES = to_sql(
    select(_places.c.record)
    .where(_places.c.country == bindparam("country"), _places.c.is_town == bindparam("towns"))
    .order_by(_places.c.id, _places.c.origin)
)
_ADD_POSTCODE = insert_sql(_postcodes)
_IN_COUNTRY = _postcodes.c.country == bindparam("country")
_POSTCODES = to_sql(
    select(*_postcodes.c["sector", "origin", "record"])
    .where(_IN_COUNTRY, _postcodes.c.sector.between(bindparam("first"), bindparam("last")))
    .order_by(_postcodes.c.sector)
)
_PLACE_NAMES = to_sql(select(*_postcodes.c["place_name", "rough_lat", "rough_lon"]).distinct().where(_IN_COUNTRY))


class Staging:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        create_tables(database, _metadata)
        # By country, the number of records in each layer from each origin.
        self._counts: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)

    @property
    def countries(self) -> set[str]:
        return set(self._counts)

    @property
    def countries_with_wof_postcodes(self) -> set[str]:
        layers = (POSTALCODE, Origin.WOF), (FULL_POSTCODES, Origin.WOF)
        return {country for country, counts in self._counts.items() if any(layer in counts for layer in layers)}

    def add_place(self, staged: Staged) -> bool:
        """False for a record that was added before. Its latest version stays."""
        place, modified = staged.place, staged.details.lastmodified if staged.details else 0
        record = pickle.dumps(staged)
        row = place.id, staged.origin, place.country, place.placetype == LOCALITY, modified, record
        if self.database.execute(_ADD_PLACE, row).rowcount:
            self._counts[place.country][place.placetype, staged.origin] += 1
            if staged.details and staged.details.supersedes:
                self.database.executemany(_ADD_SUCCESSOR, [(old, place.id) for old in staged.details.supersedes])
            return True
        renewal = {"origin": staged.origin, "id": place.id, "new": record, "when": modified, "where": place.country}
        self.database.execute(_RENEW_PLACE, renewal)
        return False

    def add_postcode(self, origin: Origin, record: PostalRecord) -> None:
        key = postcode_key(record.code)
        sector = sector_prefix(key) if district_of(record.country, key) else ""
        named = (
            ("", 0, 0)
            if isinstance(record, WofPostcode)
            else (record.place_name, round(record.lat, 1), round(record.lon, 1))
        )
        self.database.execute(_ADD_POSTCODE, (record.country, sector, *named, origin, pickle.dumps(record)))
        self._counts[record.country][FULL_POSTCODES if sector else POSTALCODE, origin] += 1

    def is_replaced(self, country: str, layer: str, origin: int) -> bool:
        """Whether a later origin covers that layer of the country."""
        counts = self._counts[country]
        later = [counts[layer, other] for other in Origin if other > origin]
        return any(count and count >= _COVERING_SHARE * counts[layer, origin] for count in later)

    def place(self, ref: Ref) -> Staged | None:
        found = self.database.execute(_PLACE, {"origin": ref[0], "id": ref[1]}).fetchone()
        return pickle.loads(found[0]) if found else None

    def current_wof_id(self, wof_id: int) -> int:
        """Hierarchies go on naming records that have been superseded."""
        found = self.database.execute(_SUCCESSOR, {"id": wof_id}).fetchone()
        return found[0] if found and not self.place((Origin.WOF, wof_id)) else wof_id

    def places(self, country: str, towns: bool) -> Iterator[Staged]:
        """A country's towns, or else its areas, by id."""
        for (record,) in self.database.execute(_PLACES, {"country": country, "towns": towns}):
            yield pickle.loads(record)

    def postcodes(self, country: str, full: bool) -> Iterator[tuple[str, int, Any]]:
        """The sector, origin and record of a country's full codes, by sector; or else of its ordinary ones."""
        bounds = {"first": "0", "last": "~"} if full else {"first": "", "last": ""}
        for sector, origin, record in self.database.execute(_POSTCODES, {"country": country, **bounds}):
            yield sector, origin, pickle.loads(record)

    def postal_places(self, country: str) -> Iterator[tuple[str, Point]]:
        """The place names of a country's postcode rows, each with its points to a tenth of a degree."""
        return ((name, Point(*point)) for name, *point in self.database.execute(_PLACE_NAMES, {"country": country}))
