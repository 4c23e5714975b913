"""Finds a result again by its public id, `source:layer:key`."""

import re
from collections.abc import Iterable
from itertools import chain

from resolver.answers import describe_site, public_id
from resolver.geometry import km_between
from resolver.keys import name_key
from resolver.match import Match
from resolver.records import COUNTY, LOCALITY, POSTALCODE, REGION, Place
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.streets.geocoder import StreetGeocoder

_NUMBER = re.compile(r"[0-9]{1,18}")
_POSTAL_TOWN = re.compile(r"([A-Z]{2})-(.+)@[-0-9.,]+")


def identified(place_id: str, lang: str | None, gazetteer: Gazetteer, streets: StreetGeocoder | None) -> Match | None:
    _, _, rest = place_id.partition(":")
    layer, _, key = rest.partition(":")
    matches = (describe_site(site, True, 1.0, lang, gazetteer) for site in _sites(layer, key, gazetteer) if site)
    found = chain(matches, streets.identified(key, lang) if streets else ())
    return next((match for match in found if match.id == place_id), None)


def areas_around(
    place_id: str, gazetteer: Gazetteer, streets: StreetGeocoder | None
) -> dict[str, tuple[str, str | None]]:
    """By layer, the id and shortest code of the town and of each area that a result lies in."""
    match = identified(place_id, None, gazetteer, streets)
    if match is None:
        return {}
    sites = [gazetteer.place(gazetteer.country_ids.get(match.country_code))]
    for layer, name in (REGION, match.region), (COUNTY, match.county), (LOCALITY, match.locality):
        hits = gazetteer.named_in_country(name_key(name), match.country_code) if name else ()
        hits += gazetteer.named_near(name_key(name), match) if name else ()
        namesakes = [hit.place for hit in hits if (hit.place.layer, hit.place.name) == (layer, name)]
        sites.append(min(namesakes, key=lambda place: km_between(place, match), default=None))
    return {
        site.layer: (public_id(site), min(gazetteer.area_codes.get(site.id, ()), key=len, default=None))
        for site in sites
        if site
    }


def _sites(layer: str, key: str, gazetteer: Gazetteer) -> Iterable[Place | PostalArea | None]:
    """Among them is the one with the key, if any has it."""
    if _NUMBER.fullmatch(key):
        return gazetteer.postal_areas_by_id(int(key)) if layer == POSTALCODE else [gazetteer.place(int(key))]
    if layer == POSTALCODE:
        return gazetteer.postal_areas(key.partition("-")[2])
    town = _POSTAL_TOWN.fullmatch(key)
    return [hit.place for hit in gazetteer.named_in_country(town[2], town[1])] if town else []
