"""Measures the terms that depend only on where a candidate lies."""

import math

from model_store.labels import STREET_TAGS
from resolver.clues import Clues
from resolver.geometry import Point, km_between
from resolver.phrases import Phrase, Role
from resolver.records import Place
from resolver.store.gazetteer import PostalArea
from resolver.territories import SOVEREIGNS
from resolver.weights import Terms

_FOCUS_HALF_KM = 100
_UNLIKELY_COUNTRY = 0.003
# A territory writes its addresses as its sovereign does.
_TERRITORY = 0.1
# How much an area's name counts as context, by what the parser took it for.
_CONTEXT_STRENGTH = {Role.REGION: 1.0, Role.COUNTRY: 1.0, Role.TOWN: 0.7, Role.SUBURB: 0.4, Role.OTHER: 0.5}
_CONTAINMENT_TERMS = "in_country", "in_country", "in_region", "in_region", "in_county"
_STREET_TAGS = frozenset({*STREET_TAGS, "intersection_a", "po_box"})


class Context:
    """What one query says about where: its areas, its postcode's countries, and the parser's and caller's views."""

    def __init__(self, clues: Clues) -> None:
        self._clues = clues
        self._query = clues.query
        # Of a lone name, the parser knows only what the gazetteer told it.
        self._chances = self._query.parsed_countries if len(self._query.spans) > 1 else {}
        self._best_chance = max(self._chances.values()) if self._chances else 0.0
        # The parser's guess of the country rests on the street. Without one it mostly repeats its training mix.
        has_street = not _STREET_TAGS.isdisjoint(self._query.tags)
        self._country_term = "parsed_country" if has_street else "parsed_country_without_street"

    def add_terms(self, terms: Terms, site: Place | PostalArea, phrase: Phrase | None) -> None:
        clues, query, country = self._clues, self._query, site.country
        if clues.areas:
            self._add_containment(terms, site, phrase)
        if country in clues.posteriors:
            terms["country_posterior"] = clues.posteriors[country]
        if self._chances:
            chance = self._chances.get(country) or self._chances.get(SOVEREIGNS.get(country, ""), 0) * _TERRITORY
            terms[self._country_term] = math.log(max(chance / self._best_chance, _UNLIKELY_COUNTRY))
        if country == query.country_hint:
            terms["country_hint"] = 1
        if query.focus:
            terms["focus"] = 1 / (1 + km_between(site, Point(*query.focus)) / _FOCUS_HALF_KM)

    def area_ids(self, site: Place | PostalArea) -> tuple[int | None, ...]:
        """Those around a site, in the order of `_CONTAINMENT_TERMS`."""
        gazetteer, country = self._clues.gazetteer, site.country
        sovereign_id = gazetteer.country_ids.get(SOVEREIGNS[country]) if country in SOVEREIGNS else None
        macroregion_id = gazetteer.macroregion_ids.get(site.region_id)
        return gazetteer.country_ids.get(country), sovereign_id, site.region_id, macroregion_id, site.county_id

    def _add_containment(self, terms: Terms, site: Place | PostalArea, phrase: Phrase | None) -> None:
        areas, used = self._clues.areas, [phrase] if phrase else []
        for term, area_id in zip(_CONTAINMENT_TERMS, self.area_ids(site), strict=True):
            if area_id in areas and (naming := [by for by, _ in areas[area_id] if not any(map(by.overlaps, used))]):
                best = max(naming, key=_context_strength)
                terms[term] = _context_strength(best)
                used.append(best)
        for stated in self._clues.stated_areas:
            if not any(map(stated.overlaps, used)):
                terms["outside_country" if stated.role is Role.COUNTRY else "outside_region"] = 1


def _context_strength(phrase: Phrase) -> float:
    return _CONTEXT_STRENGTH[phrase.role] * (1 - phrase.left_over / 2) / (1 + phrase.edits / 2)
