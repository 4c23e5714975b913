"""Reads the places that the parser tagged as misspellings of names in the gazetteer."""

import re

from resolver.clues import Clues
from resolver.phrases import Phrase, Role
from resolver.store.near_names import near_keys
from resolver.territories import with_territories

_MAX_PHRASES = 3
_MAX_SPELLINGS = 10
_DIRECTION = re.compile("north|south|east|west")


def respelt_phrases(clues: Clues) -> list[Phrase]:
    """Other spellings of each tagged name, but for the regions and countries that were found as written."""
    unsettled = [phrase for phrase in clues.hits if not phrase.is_doubtful and phrase not in clues.stated_areas]
    unsettled.sort(key=lambda phrase: (phrase.role is not Role.TOWN, bool(clues.hits[phrase])))
    countries = _pointed_to(clues)
    return [
        phrase._replace(key=near.key, edits=near.edits, is_start_edited=near.key[0] != phrase.key[0])
        for phrase in unsettled[:_MAX_PHRASES]
        for near in near_keys(clues.gazetteer, phrase.key, countries, limit=_MAX_SPELLINGS)
        if not _turns(phrase.key, near.key)
    ]


def _pointed_to(clues: Clues) -> set[str]:
    """The countries that the rest of the query allows or names, so that larger places elsewhere crowd none out."""
    anchored = with_territories({anchor.area.country for anchor in clues.anchors if not anchor.is_doubtful})
    return set(clues.query.countries) or clues.stated_countries(Role.REGION, Role.COUNTRY) or anchored


def _turns(written: str, respelt: str) -> bool:
    """Two edits lead from east to west, and from north to south, but they are no slip."""
    before, after = _DIRECTION.findall(written), _DIRECTION.findall(respelt)
    return len(before) == len(after) and before != after
