"""Measures the terms that depend only on where a candidate lies."""

import math
from collections.abc import Mapping

from model_store.labels import STREET_TAGS
from resolver.clues import Clues
from resolver.geometry import Point, km_between
from resolver.phrases import Phrase, Role
from resolver.records import Place
from resolver.store.gazetteer import PostalArea
from resolver.territories import SOVEREIGNS
from resolver.weights import Terms

_FOCUS_HALF_KM = 100
_UNLIKELY_COUNTRY = math.log(0.003)
# A territory writes its addresses as its sovereign does.
_TERRITORY = math.log(0.1)
# How much an area's name counts as context, by what the parser took it for.
_CONTEXT_STRENGTH = {Role.REGION: 1.0, Role.COUNTRY: 1.0, Role.TOWN: 0.7, Role.SUBURB: 0.4, Role.OTHER: 0.5}
_STREET_TAGS = frozenset({*STREET_TAGS, "intersection_a", "po_box"})


class Context:
    """What one query says about where: its areas, its postcode's countries, and the parser's and caller's views."""

    def __init__(self, clues: Clues) -> None:
        self._clues = clues
        self._query = clues.query
        # Of a lone name, the parser knows only what the gazetteer told it.
        self._country_odds = _country_log_odds(self._query.parsed_countries if len(self._query.spans) > 1 else {})
        # The parser's guess of the country rests on the street. Without one it mostly repeats its training mix.
        has_street = any(span.tag in _STREET_TAGS for span in self._query.spans)
        self._country_term = "parsed_country" if has_street else "parsed_country_without_street"

    def add_terms(self, terms: Terms, site: Place | PostalArea, phrase: Phrase | None) -> None:
        clues, query, country = self._clues, self._query, site.country
        if clues.areas:
            self._add_containment(terms, site, phrase)
        if country in clues.posteriors:
            terms["country_posterior"] = clues.posteriors[country]
        if self._country_odds:
            terms[self._country_term] = self._country_odds.get(country, _UNLIKELY_COUNTRY)
        if country == query.country_hint:
            terms["country_hint"] = 1
        if query.focus:
            terms["focus"] = 1 / (1 + km_between(site, Point(*query.focus)) / _FOCUS_HALF_KM)

    def _add_containment(self, terms: Terms, site: Place | PostalArea, phrase: Phrase | None) -> None:
        clues = self._clues
        used = [phrase] if phrase else []
        country_ids = clues.gazetteer.country_ids
        countries = [("in_country", country_ids.get(site.country))]
        if site.country in SOVEREIGNS:
            countries.append(("in_country", country_ids.get(SOVEREIGNS[site.country])))
        macroregion_id = clues.gazetteer.macroregion_ids.get(site.region_id)
        regions = ("in_region", site.region_id), ("in_region", macroregion_id)
        for term, area_id in (*countries, *regions, ("in_county", site.county_id)):
            naming = [other for other, _ in clues.areas.get(area_id, ()) if not any(map(other.overlaps, used))]
            if naming:
                best = max(naming, key=_context_strength)
                terms[term] = _context_strength(best)
                used.append(best)
        for stated in clues.stated_areas:
            if not any(map(stated.overlaps, used)):
                terms["outside_country" if stated.role is Role.COUNTRY else "outside_region"] = 1


def _context_strength(phrase: Phrase) -> float:
    return _CONTEXT_STRENGTH[phrase.role] * (1 - phrase.left_over / 2) / (1 + phrase.edits / 2)


def _country_log_odds(chances: Mapping[str, float]) -> dict[str, float]:
    likeliest = max(chances.values(), default=0.0)
    odds = {code: max(math.log(chance / likeliest), _UNLIKELY_COUNTRY) for code, chance in chances.items()}
    for territory, sovereign in SOVEREIGNS.items():
        if sovereign in odds:
            odds.setdefault(territory, max(odds[sovereign] + _TERRITORY, _UNLIKELY_COUNTRY))
    return odds
