"""Decides which zones a candidate place may be searched in, so that no other town's street stands in for its own."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from resolver.candidates import Candidate
from resolver.extent import place_radius_km
from resolver.geometry import km_between
from resolver.keys import name_key
from resolver.phrases import PLACE_ROLES, Role
from resolver.records import Place
from resolver.store.gazetteer import PostalArea
from resolver.store.street_index import StreetIndex
from resolver.streets.nearest import near_houses, nearest_spots
from resolver.streets.records import Street, Zone, postal_district
from resolver.territories import sovereign_of

# A gazetteer may have two records of one town.
_SAME_TOWN_KM = 25
# A place whose point lies this near another town's houses is a part of that town.
_AMONG_HOUSES_KM = 0.1
# Here mail goes by the name of the post office, whichever town the house is in.
_POST_TOWN_COUNTRIES = frozenset({"US", "CA", "GB"})
_SUBURB_DOUBT = 0.5
_NEIGHBOUR_DOUBT = 2.5
_OTHER_TOWN_DOUBT = 3.0
_MOST_ZONES = 50
_CACHE_ENTRIES = 1024


class Admission(NamedTuple):
    """Zones to search as one. `site` is what the query named, and `district` is the only one that counts, if set."""

    zones: list[Zone]
    site: Place | PostalArea
    doubt: float = 0.0
    district: str = ""
    is_other_town: bool = False
    """Then only the house itself counts, and it is no exact match."""


class Admitter:
    def __init__(self, index: StreetIndex) -> None:
        self._index = index
        self._gazetteer = index.gazetteer
        self._of_town = lru_cache(_CACHE_ENTRIES)(self._find_of_town)

    def admissions(self, candidate: Candidate) -> Iterator[list[Admission]]:
        """In rounds. A later round is for when the earlier ones have no such street."""
        site, area = candidate.site, candidate.anchor.area if candidate.anchor else None
        if isinstance(site, PostalArea):
            names_other_town = any(PLACE_ROLES.get(span.tag) is Role.TOWN for span in candidate.query.spans)
            if not names_other_town or site.town_count <= 1 or sovereign_of(site.country) in _POST_TOWN_COUNTRIES:
                yield self._of_postcode(site, names_other_town)
            return
        yield self._of_town(site)
        if area and sovereign_of(area.country) in _POST_TOWN_COUNTRIES and (area.is_full or area.town_id == site.id):
            yield self._of_postcode(area, names_other_town=True)

    def admits(self, admission: Admission, street: Street, district: str) -> bool:
        """Where the file names no town, one that lies as well as the guessed one may be the true one."""
        site, zone = admission.site, street.zone
        if admission.district:
            return admission.district in street.districts or not street.districts
        if not zone.is_guessed or not isinstance(site, Place) or self._is_of(zone, site):
            return True
        own = self._index.town(zone)
        if (own.country, own.region_id) != (site.country, site.region_id):
            return False
        km, own_km = km_between(site, street.centre), km_between(own, street.centre)
        return district in street.districts or km <= own_km * max(1, place_radius_km(site) / place_radius_km(own))

    def doubt(self, admission: Admission, street: Street) -> float:
        """Of a street that is admitted."""
        site = admission.site
        is_neighbour = street.zone.is_guessed and isinstance(site, Place) and not self._is_of(street.zone, site)
        return admission.doubt + _NEIGHBOUR_DOUBT * is_neighbour

    def _find_of_town(self, town: Place) -> list[Admission]:
        town = self._gazetteer.place(town.town_id) or town
        own = self._zones_of(town)
        guessed = [zone for zone in self._index.zones_near(town, place_radius_km(town), _MOST_ZONES) if zone.is_guessed]
        if zones := list(dict.fromkeys(own + guessed)):
            return [Admission(zones, town)]
        around = nearest_spots(self._index, town, _AMONG_HOUSES_KM, 1, near_houses)
        return [Admission([near.spot.street.zone], town, _SUBURB_DOUBT) for near in around]

    def _of_postcode(self, area: PostalArea, names_other_town: bool) -> list[Admission]:
        """Each town on its own, since several of them may have a street of one name."""
        district = postal_district(area.code)
        zones = [zone for zone in self._index.zones(district) if zone.country == area.country]
        if not zones:
            # Their file may have no postcodes.
            zones = [zone for town in self._gazetteer.towns_of(area) for zone in self._zones_of(town)]
        doubt = _OTHER_TOWN_DOUBT * names_other_town
        return [Admission([zone], area, doubt, district, names_other_town) for zone in zones]

    def _zones_of(self, town: Place) -> list[Zone]:
        return [zone for zone in self._index.zones(name_key(town.name)) if self._is_of(zone, town)]

    def _is_of(self, zone: Zone, town: Place) -> bool:
        if town.id in (zone.town_id, zone.other_town_id):
            return True
        own = self._index.town(zone)
        is_in_region = (own.country, own.region_id) == (town.country, town.region_id)
        return is_in_region and name_key(own.name) == name_key(town.name) and km_between(own, town) <= _SAME_TOWN_KM
