"""The look-ups that resolving needs. Each is bounded, and the frequent ones are cached."""

import sqlite3
from collections import defaultdict, deque
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, select

from resolver.geometry import KM_PER_DEGREE, Box, Located
from resolver.keys import name_key
from resolver.records import COUNTRY, LOCALITY, POSTALCODE, Name, Place, Postcode, Source
from resolver.sectors import Sector, sector_prefix
from resolver.store import schema
from resolver.store.opening import damaged, has_addresses, open_gazetteer
from resolver.store.schema import PLACES, limited, name_keys, names, place_facts, postcode_towns, postcodes, spr, to_sql

# A look-up gives at most this many places of one name, the most populous first.
MAX_NAMESAKES = 20
_MAX_POSTCODE_TOWNS = 200
_NEARBY_DEGREES = 50 / KM_PER_DEGREE
_CACHE_ENTRIES = 4096
_CACHED_TOWN_LISTS = 128


class Hit(NamedTuple):
    """A place, and how a key names it: USUAL_NAME, TRANSLATED_NAME, OTHER_NAME or CODE."""

    place: Place
    naming: int


class PostalArea(NamedTuple):
    """One country's postcode. `town_id` is its main town. A full code ("SW1A 2AA") covers a street or so."""

    key: str
    country: str
    code: str
    lat: float
    lon: float
    radius_km: int
    region_id: int | None
    county_id: int | None
    town_id: int | None
    town_count: int
    source: str
    source_id: int | None = None
    is_full: bool = False

    @property
    def layer(self) -> str:
        return POSTALCODE


def _full_area(key: str, row: Postcode) -> PostalArea:
    where = row.lat, row.lon, 0, row.region_id, row.county_id, row.town_id
    return PostalArea(key, row.country, row.code, *where, 1, row.source, row.source_id, is_full=True)


def _named(*conditions: ColumnElement[bool]) -> str:
    statement = PLACES.add_columns(name_keys.c.naming).join(name_keys, name_keys.c.id == spr.c.id)
    matching = statement.where(name_keys.c.key == bindparam("key"), *conditions)
    return limited(matching.order_by(name_keys.c.minus_population), MAX_NAMESAKES)


_IN_COUNTRY = name_keys.c.country == bindparam("country")
_PLACE = to_sql(PLACES.where(spr.c.id == bindparam("id")))
_NAMED = _named()
_NAMED_IN_COUNTRY = _named(_IN_COUNTRY)
_NAMED_IN_AREA = _named(_IN_COUNTRY, bindparam("id").in_([place_facts.c.region_id, place_facts.c.county_id]))
_NAMED_IN_BOX = _named(
    spr.c.latitude.between(bindparam("south"), bindparam("north")),
    spr.c.longitude.between(bindparam("west"), bindparam("east")),
)
_POSTCODE = to_sql(select(postcodes).where(postcodes.c.key == bindparam("key")))
_COUNTRY, _LATITUDE = map(PostalArea._fields.index, ("country", "lat"))
_POSTCODE_BY_ID = to_sql(
    select(postcodes).where(postcodes.c.source_id == bindparam("id"), postcodes.c.latitude.is_not(None))
)
_SECTORS = to_sql(select(schema.postcode_sectors).where(schema.postcode_sectors.c.prefix == bindparam("prefix")))
_OF_POSTCODE = (postcode_towns.c.key == bindparam("key")) & (postcode_towns.c.country == bindparam("country"))
_POSTCODE_TOWNS = limited(
    PLACES.join(postcode_towns, postcode_towns.c.town_id == spr.c.id).where(_OF_POSTCODE), _MAX_POSTCODE_TOWNS
)
_SERVES = to_sql(select(postcode_towns.c.town_id).where(_OF_POSTCODE, postcode_towns.c.town_id == bindparam("id")))
_NAMES = to_sql(select(*names.c["name", "language", "privateuse"]).where(names.c.id == bindparam("id")))
_CODES = to_sql(
    schema.CODES.join(spr, spr.c.id == schema.concordances.c.id).where(schema.ranked_as != schema.constant(LOCALITY))
)
_TRANSLATION = to_sql(
    select(names.c.name).where(
        names.c.id == bindparam("id"),
        names.c.language == bindparam("language"),
        names.c.privateuse == schema.constant(schema.PREFERRED),
    )
)


class Gazetteer:
    """An open gazetteer file. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._database = open_gazetteer(path)
        self.has_addresses = has_addresses(self._database)
        self._lock = Lock()
        self.named = lru_cache(_CACHE_ENTRIES)(self._named)
        self.place = lru_cache(_CACHE_ENTRIES)(self._place)
        self.postcode = lru_cache(_CACHE_ENTRIES)(self._postcode)
        self.keyed_towns_of = lru_cache(_CACHED_TOWN_LISTS)(self._keyed_towns_of)
        self.translation = lru_cache(_CACHE_ENTRIES)(self._translation)
        self.country_ids: dict[str, int | None] = dict(self.rows(to_sql(select(schema.countries))))
        # By the id of a region, that of the wider one around it.
        self.macroregion_ids: dict[int | None, int] = dict(self.rows(to_sql(select(schema.macroregions))))

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def rows(self, statement: str, **parameters: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, parameters).fetchall()
        except sqlite3.Error:
            raise damaged(self.path) from None

    def named_in_country(self, key: str, country: str) -> tuple[Hit, ...]:
        return self._hits(_NAMED_IN_COUNTRY, key=key, country=country)

    def named_in(self, key: str, area: Place) -> tuple[Hit, ...]:
        if area.placetype == COUNTRY:
            return self.named_in_country(key, area.country)
        return self._hits(_NAMED_IN_AREA, key=key, country=area.country, id=area.id)

    def named_near(self, key: str, point: Located) -> tuple[Hit, ...]:
        reach = _NEARBY_DEGREES
        return self.named_in_box(key, Box(point.lon - reach, point.lat - reach, point.lon + reach, point.lat + reach))

    def named_in_box(self, key: str, box: Box) -> tuple[Hit, ...]:
        return self._hits(_NAMED_IN_BOX, key=key, **box._asdict())

    def fetch_names(self, keys: list[str]) -> None:
        """Fills the cache in the index's order, which is quicker than a look-up now and then."""
        deque(map(self.named, sorted(keys)), 0)

    def fetch_postcodes(self, keys: list[str]) -> None:
        deque(map(self.postcode, sorted(keys)), 0)

    def postal_areas(self, key: str) -> tuple[PostalArea, ...]:
        return self.postcode(key)[0]

    def whole_place(self, place_id: int | None) -> Place | None:
        """With its other names and its codes."""
        place = self.place(place_id)
        others = [
            Name(text, language, use == schema.PREFERRED) for text, language, use in self.rows(_NAMES, id=place_id)
        ]
        return place and place._replace(names=tuple(others), codes=tuple(self.area_codes.get(place.id, ())))

    @cached_property
    def area_codes(self) -> dict[int, list[str]]:
        """By id, the codes that people write for an area, such as "OR" or "DEU"."""
        codes = defaultdict(list)
        for place_id, code in self.rows(_CODES):
            codes[place_id].append(code)
        return dict(codes)

    def sources(self) -> list[Source]:
        return [Source(*row) for row in self.rows(to_sql(select(schema.sources)))]

    def postal_areas_by_id(self, source_id: int) -> list[PostalArea]:
        """Slow, since no index serves it. Full codes are not found."""
        return [PostalArea(*row) for row in self.rows(_POSTCODE_BY_ID, id=source_id)]

    def serves(self, area: PostalArea, town: Place) -> bool:
        """Whether the post lists the town under this code."""
        if area.town_id == town.id:
            return True
        return area.town_count > 1 and bool(self.rows(_SERVES, key=area.key, country=area.country, id=town.id))

    def towns_of(self, area: PostalArea) -> list[Place]:
        if area.town_count > 1:
            return [Place(*row) for row in self.rows(_POSTCODE_TOWNS, key=area.key, country=area.country)]
        return list(filter(None, [self.place(area.town_id)]))

    def _named(self, key: str) -> tuple[Hit, ...]:
        return self._hits(_NAMED, key=key)

    def _keyed_towns_of(self, area: PostalArea) -> list[tuple[str, Place]]:
        return [(name_key(town.name), town) for town in self.towns_of(area)]

    def _place(self, place_id: int | None) -> Place | None:
        found = self.rows(_PLACE, id=place_id) if place_id else ()
        return Place(*found[0]) if found else None

    def _postcode(self, key: str) -> tuple[tuple[PostalArea, ...], tuple[str, ...]]:
        """Its areas, and the countries that have the code but no point for it."""
        rows = self.rows(_POSTCODE, key=key)
        areas = [PostalArea(*row) for row in rows if row[_LATITUDE] is not None]
        unplaced = [row[_COUNTRY] for row in rows if row[_LATITUDE] is None] if len(areas) < len(rows) else ()
        if not key.isdigit():
            found = [Sector(*row).find(key) for row in self.rows(_SECTORS, prefix=sector_prefix(key))]
            areas += [_full_area(key, code) for code in found if code]
        return tuple(areas), tuple(unplaced)

    def _translation(self, place_id: int, language: str) -> str | None:
        return next((name for (name,) in self.rows(_TRANSLATION, id=place_id, language=language)), None)

    def _hits(self, statement: str, **parameters: object) -> tuple[Hit, ...]:
        return tuple([Hit(Place(*row[:-1]), row[-1]) for row in self.rows(statement, **parameters)])
