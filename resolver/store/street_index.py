"""The look-ups that street-level search needs. Each is bounded, and the frequent ones are cached."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from sqlalchemy import bindparam, select

from resolver.geometry import Box, Located, km_to_each
from resolver.records import Place
from resolver.store.box_index import STREETS, ZONES, BoxIndex
from resolver.store.gazetteer import Gazetteer
from resolver.store.schema import limited, listed, starts_with, to_json, to_sql
from resolver.store.street_schema import street_keys, streets, zone_keys, zones
from resolver.streets.records import Street, Zone

_MOST_FOUND = 60
_MOST_ZONES = 200
_NEAR_KM = 30
_NEAREST_ZONES = 12
_CACHE_ENTRIES = 512
# A city's keys take a few megabytes.
_CACHED_KEY_LISTS = 16

_COUNTRIES = to_sql(select(zones.c.country).distinct())
_ZONE = to_sql(select(zones).where(zones.c.id == bindparam("id")))
_ZONES = limited(select(zone_keys.c.zone_id).where(zone_keys.c.key == bindparam("key")), _MOST_ZONES)
_STREET = to_sql(select(*list(streets.c)[1:]).where(streets.c.id == bindparam("id")))
_IDS = select(street_keys.c.street_id)
_IN_ZONE = street_keys.c.zone_id == bindparam("zone")
_KEYED = limited(_IDS.where(_IN_ZONE, street_keys.c.key.in_(listed("keys"))), _MOST_FOUND)
_KEYED_ANYWHERE = limited(_IDS.where(street_keys.c.key == bindparam("key")), _MOST_FOUND)
_STARTING = limited(_IDS.where(_IN_ZONE, starts_with(street_keys.c.key, "start")), _MOST_FOUND)
_STARTING_ANYWHERE = limited(_IDS.where(starts_with(street_keys.c.key, "start")), _MOST_FOUND)
_KEYS = to_sql(select(street_keys.c.key).where(_IN_ZONE).distinct())


class StreetIndex:
    """The addresses of a gazetteer that has some. Threads may share it."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.gazetteer = gazetteer
        self.countries = frozenset(country for (country,) in gazetteer.rows(_COUNTRIES))
        self._street_boxes = BoxIndex(gazetteer, STREETS)
        self._zone_boxes = BoxIndex(gazetteer, ZONES)
        self.zone = lru_cache(_CACHE_ENTRIES)(self._zone)
        self.zones = lru_cache(_CACHE_ENTRIES)(self._zones)
        self.street = lru_cache(_CACHE_ENTRIES)(self._street)
        self.keys_in = lru_cache(_CACHED_KEY_LISTS)(self._keys_in)

    def countries_among(self, wanted: frozenset[str]) -> frozenset[str]:
        """The wanted countries that have addresses, or all that have if none is named."""
        return self.countries & wanted if wanted else self.countries

    def keyed(self, zone: Zone, keys: Sequence[str]) -> list[Street]:
        return self._streets(_KEYED, zone=zone.id, keys=to_json(list(keys)))

    def keyed_anywhere(self, key: str) -> list[Street]:
        return self._streets(_KEYED_ANYWHERE, key=key)

    def starting(self, zone: Zone | None, start: str) -> list[Street]:
        return self._streets(_STARTING if zone else _STARTING_ANYWHERE, zone=zone and zone.id, start=start)

    def streets_around(self, point: Located, km: float) -> Iterable[tuple[float, Street]]:
        """The streets whose boxes lie within reach, each with the distance to its box, the nearest first."""
        return ((box_km, self.street(street_id)) for box_km, street_id in _nearest(self._street_boxes, point, km))

    def zones_near(self, point: Located, km: float = _NEAR_KM, limit: int = _NEAREST_ZONES) -> list[Zone]:
        """The nearest first."""
        return [self.zone(zone_id) for _, zone_id in _nearest(self._zone_boxes, point, km)[:limit]]

    def town(self, zone: Zone) -> Place:
        town = self.gazetteer.place(zone.town_id)
        assert town
        return town

    def _streets(self, statement: str, **parameters: object) -> list[Street]:
        return [self.street(street_id) for (street_id,) in dict.fromkeys(self.gazetteer.rows(statement, **parameters))]

    def _zone(self, zone_id: int) -> Zone:
        return Zone(*self.gazetteer.rows(_ZONE, id=zone_id)[0])

    def _zones(self, key: str) -> list[Zone]:
        """By the key of a town's name or of a postal district."""
        return [self.zone(zone_id) for (zone_id,) in self.gazetteer.rows(_ZONES, key=key)]

    def _street(self, street_id: int) -> Street:
        [(zone_id, name, source, districts, *box, houses, labels, edges)] = self.gazetteer.rows(_STREET, id=street_id)
        return Street(self.zone(zone_id), name, source, districts, Box(*box), houses, labels, edges)

    def _keys_in(self, zone: Zone) -> list[str]:
        return [key for (key,) in self.gazetteer.rows(_KEYS, zone=zone.id)]


def _nearest(index: BoxIndex, point: Located, km: float) -> list[tuple[float, int]]:
    boxes = index.around(point, km)
    lats, lons = np.clip(point.lat, boxes["south"], boxes["north"]), np.clip(point.lon, boxes["west"], boxes["east"])
    distances = km_to_each(point, lats.astype(float), lons.astype(float))
    order = distances.argsort()[: np.count_nonzero(distances <= km)]
    return list(zip(distances[order].tolist(), boxes["id"][order].tolist(), strict=True))
