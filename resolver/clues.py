"""Looks a query's phrases and postcodes up, and gathers the places that they may name."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from resolver.anchors import Anchor
from resolver.geometry import Point
from resolver.phrases import Phrase, Role
from resolver.query import Query
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Place
from resolver.store.gazetteer import MAX_NAMESAKES, Gazetteer, Hit
from resolver.store.schema import CODE, OTHER_NAME
from resolver.territories import SOVEREIGNS, with_territories

# Look-ups stop at this many places, which only a list of common names reaches.
_MAX_HITS = 200
_AREA_ROLES = Role.REGION, Role.COUNTRY
# Bounds on the extra look-ups for a name with more places than one look-up gives.
_MAX_COMMON_NAMES = 4
_MAX_SCOPES = 3
_MAX_AREAS = 8
_SHORTEST_NAME_START = 4
# Its regions, such as Scotland, are countries too.
_UNION_OF_COUNTRIES = "GB"


class Clues:
    """All that the gazetteer knows of one query's words."""

    def __init__(self, query: Query, gazetteer: Gazetteer, anchors: list[Anchor], use_anchors: bool) -> None:
        self.query = query
        self.gazetteer = gazetteer
        self.anchors = anchors if use_anchors else []
        self.posteriors: dict[str, float] = {}
        self.anchors_by_country: dict[str, list[Anchor]] = {}
        for anchor in sorted(anchors, key=attrgetter("trust"), reverse=True):
            for country in anchor.unplaced:
                self.posteriors.setdefault(country, anchor.posterior)
            self.posteriors.setdefault(country := anchor.area.country, anchor.posterior)
            if use_anchors:
                self.anchors_by_country.setdefault(country, []).append(anchor)
        self.hits: dict[Phrase, tuple[Hit, ...]] = {}
        # By id, each area that a phrase may name.
        self.areas: dict[int | None, list[tuple[Phrase, Hit]]] = {}
        # By country, each town of some size that a phrase may name.
        self.towns: dict[str, list[tuple[Phrase, Place]]] = {}
        # The spans tagged as a region or country that do name one.
        self.stated_areas: list[Phrase] = []
        self._hit_count = 0
        self._common: list[Phrase] = []

    @property
    def is_full(self) -> bool:
        return self._hit_count >= _MAX_HITS

    def stated_countries(self, *roles: Role) -> set[str]:
        """The countries of the areas that the text states in these roles, with their territories."""
        stated = (phrase for phrase in self.stated_areas if phrase.role in roles)
        return with_territories({hit.place.country for phrase in stated for hit in self.hits[phrase]})

    def add(self, phrases: Iterable[Phrase]) -> bool:
        """Each name's largest places. Like the other ways to add, it returns whether any was found."""
        count = self._hit_count
        for phrase in phrases:
            if phrase not in self.hits and self._hit_count < _MAX_HITS:
                self._note(phrase, self.gazetteer.named(phrase.key))
                if len(self.hits[phrase]) == MAX_NAMESAKES and phrase.role != Role.COUNTRY:
                    self._common.append(phrase)
        return self._hit_count > count

    def add_smaller_namesakes(self) -> bool:
        """For the names that have more places than `add` gives."""
        count, common, self._common = self._hit_count, self._common, []
        for phrase in common[:_MAX_COMMON_NAMES]:
            if not self.is_full:
                self._note(phrase, self._smaller_namesakes(phrase))
        return self._hit_count > count

    def add_shortened_towns(self) -> bool:
        """Reads "Neustadt" as the "Neustadt in Sachsen" that the postcode serves."""
        count = self._hit_count
        phrases = [
            phrase
            for phrase in self.hits
            if phrase.role <= Role.TOWN and phrase.leads and len(phrase.key) >= _SHORTEST_NAME_START
        ]
        for anchor in self.likeliest_anchors() if phrases else ():
            for key, town in self.gazetteer.keyed_towns_of(anchor.area):
                for phrase in phrases:
                    if key.startswith(phrase.key):
                        self._note(phrase, [Hit(town, OTHER_NAME)])
        return self._hit_count > count

    def likeliest_anchors(self) -> list[Anchor]:
        """Those of the countries that the caller or the parser thinks of, if there are any."""
        ranked = sorted(self.anchors, key=self._promise, reverse=True)[:_MAX_SCOPES]
        return [anchor for anchor in ranked if any(self._promise(anchor)[:2])] or ranked

    def _promise(self, anchor: Anchor) -> tuple[bool, float, float]:
        country = anchor.area.country
        is_wanted = country in self.query.countries or country == self.query.country_hint
        return is_wanted, self.query.parsed_countries.get(country, 0.0), anchor.trust

    def _note(self, phrase: Phrase, hits: Sequence[Hit]) -> None:
        if self.query.is_structured:
            suited = [hit for hit in hits if _suits_field(hit.place, phrase.role)]
            # People also put a county in the town's field, and a town in the region's.
            hits = suited if suited or phrase.role is Role.COUNTRY or self.hits.get(phrase) else hits
        known = self.hits.get(phrase)
        if known is not None:
            known_ids = {hit.place.id for hit in known}
            hits = list({hit.place.id: hit for hit in hits if hit.place.id not in known_ids}.values())
        self.hits[phrase] = (*(known or ()), *hits)
        self._hit_count += len(hits)
        is_doubtful, may_name_towns = phrase.is_doubtful, phrase.role is not Role.OTHER and not phrase.edits
        for hit in hits:
            place, naming = hit
            if place.placetype == LOCALITY:
                if may_name_towns and place.population and naming != CODE:
                    self.towns.setdefault(place.country, []).append((phrase, place))
            # "de", "on" and "or" are codes, but far more often words.
            elif naming != CODE or not is_doubtful or self._ends_text(phrase):
                self.areas.setdefault(place.id, []).append((phrase, hit))
                if not is_doubtful and phrase.role in _AREA_ROLES and phrase not in self.stated_areas:
                    self.stated_areas.append(phrase)

    def _ends_text(self, phrase: Phrase) -> bool:
        return not any(map(str.isalpha, self.query.text[phrase.end :]))

    def _smaller_namesakes(self, phrase: Phrase) -> list[Hit]:
        """A common name's places where the rest of the query points."""
        query, gazetteer, key = self.query, self.gazetteer, phrase.key
        areas = [hit.place for named in self.areas.values() for by, hit in named if not by.overlaps(phrase)]
        areas.sort(key=lambda area: (area.placetype == COUNTRY, -area.population))
        likeliest = max(query.parsed_countries, key=query.parsed_countries.__getitem__, default=None)
        countries = sorted(query.countries) or list(filter(None, [query.country_hint or likeliest]))
        points = [Point(anchor.area.lat, anchor.area.lon) for anchor in self.likeliest_anchors()]
        hits = [hit for area in areas[:_MAX_AREAS] for hit in gazetteer.named_in(key, area)]
        hits += [hit for country in countries[:_MAX_AREAS] for hit in gazetteer.named_in_country(key, country)]
        hits += [hit for box in query.scope.boxes() for hit in gazetteer.named_in_box(key, box)]
        if query.focus:
            points.append(Point(*query.focus))
        return hits + [hit for point in points for hit in gazetteer.named_near(key, point)]


def _suits_field(place: Place, role: Role) -> bool:
    """As a country, "CA" is never California, and as a region never Canada."""
    if role is Role.COUNTRY:
        return place.placetype == COUNTRY or (place.placetype == REGION and place.country == _UNION_OF_COUNTRIES)
    if role is Role.REGION:
        return place.placetype in (REGION, COUNTY) or (place.placetype == COUNTRY and place.country in SOVEREIGNS)
    return place.placetype == LOCALITY
