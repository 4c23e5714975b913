"""Finds a result again by its public id, `source:layer:key`."""

import re
from collections.abc import Iterable

from resolver.answers import describe_site
from resolver.match import Match
from resolver.records import POSTALCODE, Place
from resolver.store.gazetteer import Gazetteer, PostalArea

_NUMBER = re.compile(r"[0-9]{1,18}")
_POSTAL_TOWN = re.compile(r"([A-Z]{2})-(.+)@[-0-9.,]+")


def identified(place_id: str, lang: str | None, gazetteer: Gazetteer) -> Match | None:
    _, _, rest = place_id.partition(":")
    layer, _, key = rest.partition(":")
    matches = (describe_site(site, True, 1.0, lang, gazetteer) for site in _sites(layer, key, gazetteer) if site)
    return next((match for match in matches if match.id == place_id), None)


def _sites(layer: str, key: str, gazetteer: Gazetteer) -> Iterable[Place | PostalArea | None]:
    """Among them is the one with the key, if any has it."""
    if _NUMBER.fullmatch(key):
        return gazetteer.postal_areas_by_id(int(key)) if layer == POSTALCODE else [gazetteer.place(int(key))]
    if layer == POSTALCODE:
        return gazetteer.postal_areas(key.partition("-")[2])
    town = _POSTAL_TOWN.fullmatch(key)
    return [hit.place for hit in gazetteer.named_in_country(town[2], town[1])] if town else []
