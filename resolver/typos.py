"""Reads the places that the parser tagged as misspellings of names in the gazetteer."""

import re
from collections.abc import Callable
from functools import partial

from resolver.clues import Clues
from resolver.phrases import Phrase, Role
from resolver.store.near_names import NearKey, allowed_edits, near_among, near_keys

_MAX_PHRASES = 3
_MAX_SPELLINGS = 10
_DIRECTION = re.compile("north|south|east|west")


def respelt_phrases(clues: Clues, edits: int) -> list[Phrase]:
    """Other spellings of each tagged name, but for the regions and countries that were found as written."""
    unsettled = [phrase for phrase in clues.hits if not phrase.is_doubtful and phrase not in clues.stated_areas]
    unsettled.sort(key=lambda phrase: (phrase.role is not Role.TOWN, bool(clues.hits[phrase])))
    search = _search(clues)
    return [
        phrase._replace(key=near.key, edits=near.edits, is_start_edited=near.key[0] != phrase.key[0])
        for phrase in unsettled[:_MAX_PHRASES]
        if edits <= allowed_edits(phrase.key)
        for near in search(phrase.key, max_edits=edits)[:_MAX_SPELLINGS]
        if not _turns(phrase.key, near.key)
    ]


def _search(clues: Clues) -> Callable[..., list[NearKey]]:
    """Only where the rest of the query points, so that larger places elsewhere crowd none out."""
    countries = set(clues.query.countries) or clues.stated_countries(Role.REGION, Role.COUNTRY)
    anchors = [
        anchor
        for anchor in clues.likeliest_anchors()
        if not anchor.is_doubtful and (not countries or anchor.area.country in countries)
    ]
    if not anchors:
        return partial(near_keys, clues.gazetteer, countries=countries)
    # An exact postcode outranks a guess at the spelling, so only its own towns can be meant.
    return partial(
        near_among, {key: town for anchor in anchors for key, town in clues.gazetteer.keyed_towns_of(anchor.area)}
    )


def _turns(written: str, respelt: str) -> bool:
    """Two edits lead from east to west, and from north to south, but they are no slip."""
    before, after = _DIRECTION.findall(written), _DIRECTION.findall(respelt)
    return len(before) == len(after) and before != after
