"""Reads the places that the parser tagged as misspellings of names in the gazetteer."""

from resolver.clues import Clues
from resolver.phrases import Phrase, Role
from resolver.store.near_names import near_keys
from resolver.territories import SOVEREIGNS

_MAX_PHRASES = 3
_MAX_SPELLINGS = 10


def respelt_phrases(clues: Clues) -> list[Phrase]:
    """Other spellings of each tagged name, but for the regions and countries that were found as written."""
    unsettled = [phrase for phrase in clues.hits if not phrase.is_doubtful and phrase not in clues.stated_areas]
    unsettled.sort(key=lambda phrase: (phrase.role is not Role.TOWN, bool(clues.hits[phrase])))
    countries = _pointed_to(clues)
    return [
        phrase._replace(key=near.key, edits=near.edits, is_start_edited=near.key[0] != phrase.key[0])
        for phrase in unsettled[:_MAX_PHRASES]
        for near in near_keys(clues.gazetteer, phrase.key, countries, limit=_MAX_SPELLINGS)
    ]


def _pointed_to(clues: Clues) -> set[str]:
    """The countries that the rest of the query allows or names, so that larger places elsewhere crowd none out."""
    named = {hit.place.country for phrase in clues.stated_areas for hit in clues.hits[phrase]}
    countries = set(clues.query.countries) or named or {a.area.country for a in clues.anchors if not a.is_doubtful}
    return countries | {territory for territory, sovereign in SOVEREIGNS.items() if sovereign in countries}
