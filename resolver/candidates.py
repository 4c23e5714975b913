"""Makes a candidate of every place and postcode among the clues, and measures its terms."""

import math
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from resolver.anchors import Anchor
from resolver.clues import Clues
from resolver.context import Context
from resolver.extent import place_radius_km
from resolver.geometry import km_between
from resolver.phrases import Phrase, Role
from resolver.query import Query
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Place
from resolver.store.gazetteer import Hit, PostalArea
from resolver.store.schema import CODE, OTHER_NAME, TRANSLATED_NAME
from resolver.weights import Terms, weigh

_TYPICAL_POPULATION = 10_000
_UNKNOWN_POPULATION = 150
# A town is at its postcode within their radii and this margin; the anchor then fades out over the second distance.
_ANCHOR_MARGIN_KM = 10
_ANCHOR_FADE_KM = 40
_ANCHOR_IN_SAME_REGION = 0.15
# Further off than this, no town is near a postcode. Towards the poles a degree of longitude is shorter.
_ANCHOR_DEGREES = 1.0
_LONGITUDE_STRETCH = 2
_NEIGHBOUR_MARGIN_KM = 12
# No city reaches further, and this is quick to rule out.
_NEIGHBOUR_DEGREES = 0.5
_CITY_WITH_A_CODE = 150_000
# How badly each role fits a town, when the text has other places too.
_TOWN_MISFIT = {Role.TOWN: 0.0, Role.SUBURB: 0.5, Role.REGION: 0.7, Role.COUNTRY: 1.0, Role.OTHER: 1.0}
_AREA_TERMS = {COUNTRY: "is_country", REGION: "is_region", COUNTY: "is_county"}
_NAMING_TERMS = {TRANSLATED_NAME: "translated_name", OTHER_NAME: "other_name", CODE: "code"}
SUPPORT_TERMS = frozenset({"anchor", "in_region", "in_county", "in_country", "near_named_town"})
_SUPPORT_FOR_STREET = frozenset({"served_by_postcode", "in_region", "in_county", "in_country"})


class Candidate(NamedTuple):
    """A named place, a postcode, or a town together with its postcode."""

    score: float
    terms: Terms
    query: Query
    site: Place | PostalArea
    anchor: Anchor | None = None
    phrase: Phrase | None = None


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=itemgetter(0), reverse=True)


class CandidateMaker:
    """Measures candidates against one query's clues. Each of them gets the `shared` terms."""

    def __init__(self, clues: Clues, weights: Mapping[str, float], shared: Terms | None = None) -> None:
        self._clues = clues
        self._weights = weights
        self._shared = shared or {}
        self._query = clues.query
        self._context = Context(clues)
        self._tagged = [phrase for phrase in clues.hits if not phrase.is_doubtful]
        towns = [phrase for phrase in self._tagged if phrase.role <= Role.TOWN]
        self._unmatched = [phrase for phrase in towns if not clues.hits[phrase]]
        self._names_a_town = len(towns) > len(self._unmatched)
        self._postcode_spans = [span for span in self._query.spans if span.tag == "postcode"]
        self._surest_anchor = max([0.0, *[anchor.trust for anchor in clues.anchors if not anchor.is_doubtful]])

    def candidates(self) -> list[Candidate]:
        """Best first."""
        allowed = self._query.countries
        anchors = [anchor for anchor in self._clues.anchors if not allowed or anchor.area.country in allowed]
        # A full code's district is no rival to it.
        districts = {anchor.area.code.partition(" ")[0] for anchor in anchors if anchor.area.is_full}
        made = [self._postcode(anchor) for anchor in anchors if anchor.area.key not in districts]
        return self._with_named(made, self._clues.hits)

    def backed_towns(self) -> list[Candidate]:
        """Only the towns that lie near a postcode or in an area that the text names. Best first."""
        hits = {
            phrase: [hit for hit in own if hit.place.placetype == LOCALITY and self._may_be_backed(hit.place)]
            for phrase, own in self._clues.hits.items()
            if phrase not in self._clues.stated_areas
        }
        return self._with_named([], hits)

    def _may_be_backed(self, place: Place) -> bool:
        clues = self._clues
        for anchor in clues.anchors_by_country.get(place.country, ()):
            north, east = abs(anchor.area.lat - place.lat), abs(anchor.area.lon - place.lon)
            if north < _ANCHOR_DEGREES and east < _ANCHOR_DEGREES * _LONGITUDE_STRETCH:
                return True
        return bool(clues.areas) and not clues.areas.keys().isdisjoint(self._context.area_ids(place))

    def _with_named(self, made: list[Candidate], hits: Mapping[Phrase, Sequence[Hit]]) -> list[Candidate]:
        allowed = self._query.countries
        for phrase, own in hits.items():
            rivals = [other for other in self._tagged if not other.overlaps(phrase)] if own else []
            for hit in own:
                if (not allowed or hit.place.country in allowed) and (candidate := self._named(phrase, hit, rivals)):
                    made.append(candidate)
        if self._query.is_structured and (stated := self._clues.stated_countries(Role.COUNTRY)):
            made = [candidate for candidate in made if candidate.site.country in stated]
        return best_first(made)

    def _postcode(self, anchor: Anchor) -> Candidate:
        terms = {"anchor": anchor.trust, "postcode_alone": 1, **self._shared}
        self._context.add_terms(terms, anchor.area, None)
        if anchor.area.is_full:
            terms["full_postcode"] = anchor.trust
        if self._postcode_spans:
            terms["span_doubt"] = 1 - max(span.confidence for span in self._postcode_spans)
        if self._names_a_town:
            terms["town_ignored"] = 1
        if len(SUPPORT_TERMS.intersection(terms)) == 1 and not anchor.area.is_full:
            self._add_doubts(terms, None)
            if anchor.is_doubtful:
                terms["unsupported_guess"] = 1
                if not self._query.spans:  # a phone number has no letters to count
                    terms["untagged_words"] = 1
        return Candidate(weigh(terms, self._weights), terms, self._query, anchor.area, anchor)

    def _named(self, phrase: Phrase, hit: Hit, rivals: list[Phrase]) -> Candidate | None:
        place = hit.place
        is_town = place.placetype == LOCALITY
        if hit.naming == CODE and (phrase.is_doubtful or (is_town and not self._is_city_code(phrase, place))):
            return None
        # Streets are named after towns, and most often after those nearby.
        if phrase.in_street and not self._may_be_backed(place):
            return None
        terms: Terms = {
            "name": 1,
            "population": math.log((place.population + _UNKNOWN_POPULATION) / _TYPICAL_POPULATION),
            **self._shared,
        }
        self._context.add_terms(terms, place, phrase)
        anchor = self._add_town_terms(terms, place, phrase, rivals) if is_town else None
        if not is_town:
            self._add_area_terms(terms, place, phrase, rivals)
        if not place.population and "context_only" not in terms:
            terms["unknown_population"] = 1
        if self._surest_anchor and is_town and "anchor" not in terms:
            terms["away_from_postcode"] = self._surest_anchor
        if hit.naming in _NAMING_TERMS and not ("context_only" in terms and not is_town):
            terms[_NAMING_TERMS[hit.naming]] = 1
        if phrase.span_doubt:
            terms["span_doubt"] = phrase.span_doubt
        if phrase.in_street:
            if _SUPPORT_FOR_STREET.isdisjoint(terms):
                return None
            terms["in_street"] = 1
        if len(self._query.spans) == 1:
            terms["population_alone"] = terms["population"]
        if phrase.edits:
            # An exact postcode outranks a guess at the spelling.
            if anchor is None and any(not a.is_doubtful for a in self._clues.anchors_by_country.get(place.country, ())):
                return None
            terms.update(
                typo=phrase.edits, typo_share=phrase.edits / len(phrase.key), typo_at_start=phrase.is_start_edited
            )
        if phrase.left_over:
            terms["words_left_over"] = phrase.left_over
            terms["not_leading"] = not phrase.leads
        if SUPPORT_TERMS.isdisjoint(terms):
            self._add_doubts(terms, phrase)
            if phrase.is_doubtful or (hit.naming == CODE and not is_town and phrase.role <= Role.TOWN):
                terms[_guess_term(phrase)] = 1
        return Candidate(weigh(terms, self._weights), terms, self._query, place, anchor, phrase)

    def _add_doubts(self, terms: Terms, phrase: Phrase | None) -> None:
        """Signs that the text names no place at all, for a candidate that rests on one clue."""
        terms["untagged_words"] = self._query.untagged_share
        terms["unsure_spans"] = self._query.span_surprise
        terms["unmatched_places"] = phrase is not None and not all(map(phrase.overlaps, self._unmatched))

    def _is_city_code(self, phrase: Phrase, town: Place) -> bool:
        """True of "NYC". But a lone "NY" is the region, and nearly any three letters are some village's airfield."""
        if town.population < _CITY_WITH_A_CODE:
            return False
        if len(self._query.spans) > 1:
            return phrase.role is Role.TOWN
        return all(hit.place.placetype == LOCALITY for hit in self._clues.hits[phrase])

    def _add_town_terms(self, terms: Terms, town: Place, phrase: Phrase, rivals: list[Phrase]) -> Anchor | None:
        if phrase.role is Role.OTHER or any(rival.role <= Role.TOWN for rival in rivals):
            terms["other_tag"] = _TOWN_MISFIT[phrase.role]
        if phrase in self._clues.stated_areas and self._asks_for_finer(phrase, rivals):
            terms.update(other_tag=_TOWN_MISFIT[phrase.role], context_only=1)
            terms["population_of_context"], terms["population"] = terms["population"], 0
            return None
        if phrase in self._clues.stated_areas:
            terms["tagged_as_area"] = 1
        if "in_region" in terms and not phrase.is_doubtful:
            terms["town_with_region"] = terms["in_region"]
        for other, neighbour in self._clues.towns.get(town.country, ()):
            is_close = abs(neighbour.lat - town.lat) < _NEIGHBOUR_DEGREES and neighbour.id != town.id
            if is_close and not other.overlaps(phrase) and _are_neighbours(town, neighbour):
                if "in_region" not in terms and "in_county" not in terms:
                    terms["near_named_town"] = max(terms.get("near_named_town", 0), 1 - other.left_over)
                terms.pop("outside_region", None)
        return self._add_anchor(terms, town)

    def _add_anchor(self, terms: Terms, town: Place) -> Anchor | None:
        """Favours a town near a postcode. Returns that postcode if the two agree."""
        anchors = self._clues.anchors_by_country.get(town.country)
        if not anchors:
            return None
        nearness, anchor = _nearness(town, anchors[0].area), anchors[0]
        for other in anchors[1:]:
            if (nearer := _nearness(town, other.area)) * other.trust > nearness * anchor.trust:
                nearness, anchor = nearer, other
        if nearness and self._clues.gazetteer.serves(anchor.area, town):
            nearness, terms["served_by_postcode"] = 1.0, anchor.trust
        if nearness:
            terms["anchor"] = nearness * anchor.trust
            terms["population_at_anchor"] = terms["population"] * nearness
            terms["full_postcode"] = terms["anchor"] * anchor.area.is_full
        return anchor if nearness == 1 else None

    def _add_area_terms(self, terms: Terms, area: Place, phrase: Phrase, rivals: list[Phrase]) -> None:
        is_tagged_so = phrase.role in (Role.REGION, Role.COUNTRY)
        if self._asks_for_finer(phrase, rivals):
            terms.update(context_only=1, population_of_context=terms["population"], population=0)
            fits = phrase.role is (Role.COUNTRY if area.placetype == COUNTRY else Role.REGION)
            terms["other_tag"] = 0 if fits else _TOWN_MISFIT[Role.SUBURB if is_tagged_so else Role.OTHER]
            if area.placetype == COUNTY:
                terms["is_county"] = _TOWN_MISFIT[Role.SUBURB]
            return
        terms[_AREA_TERMS[area.placetype]] = 1
        if phrase.role is Role.OTHER or (not is_tagged_so and len(self._query.spans) > 1):
            terms["other_tag"] = 1

    def _asks_for_finer(self, phrase: Phrase, rivals: list[Phrase]) -> bool:
        return bool(self._postcode_spans) or any(rival.role < phrase.role for rival in rivals)


def _guess_term(phrase: Phrase) -> str:
    if phrase.edits:
        return "unsupported_typo"
    return (
        "unsupported_start" if phrase.leads and phrase.left_over and phrase.role is Role.TOWN else "unsupported_guess"
    )


def _are_neighbours(town: Place, other: Place) -> bool:
    return km_between(town, other) <= max(place_radius_km(town), place_radius_km(other)) + _NEIGHBOUR_MARGIN_KM


def _nearness(town: Place, area: PostalArea) -> float:
    beyond = km_between(town, area) - area.radius_km - place_radius_km(town) - _ANCHOR_MARGIN_KM
    floor = _ANCHOR_IN_SAME_REGION if town.region_id and town.region_id == area.region_id else 0.0
    return min(1.0, max(floor, 1 - beyond / _ANCHOR_FADE_KM))
