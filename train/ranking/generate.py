"""Writes queries whose answers are known. Their mix is the prior that the fitted weights learn."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from random import Random

from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Place
from train.corpus.atlas import Atlas, name_of
from train.corpus.grammar import Grammar, Scope
from train.corpus.layout import weighted
from train.corpus.locales import is_written_in, locale_of, number_comes_first
from train.corpus.noise import mistype, splice
from train.corpus.records import Address
from train.corpus.vocabulary import Vocabulary
from train.ranking.cases import NEAR_KM, Case

_KINDS = {
    "address": 50,
    "town": 36,
    "area": 5,
    "unknown_town": 2,
    "street": 8,
    "no_address": 3,
    "person": 4,
    "gibberish": 3,
    "word": 2,
}
_ADDRESS_FORMS = {
    "street town postcode": 30, "street town region postcode": 24, "street town postcode country": 6,
    "street town": 14, "street town region": 12, "street postcode": 9, "street region postcode": 2,
    "venue street suburb town postcode": 3, "town": 10,
}  # fmt: skip
_TOWN_FORMS = {
    "town": 34, "town region": 12, "town country": 12, "town region country": 3, "town county": 2, "suburb town": 2,
    "street town": 8, "street town country": 4, "street town postcode": 8, "street suburb town postcode": 2,
    "town postcode": 6, "postcode": 4, "postcode country": 2, "street region": 1,
}  # fmt: skip
# For other languages the vocabulary has no people, and lends them the names of towns.
_LANGUAGES_WITH_NAMES = ("en", "de", "fr", "es", "it", "nl", "pt", "pl")
_AREA_KINDS = {COUNTRY: 4, REGION: 5, COUNTY: 1}
_HAMLET_POPULATION = 150
_ANY_TOWN_SHARE = 0.08
_WORLDWIDE_SHARE = 0.4
_OTHER_NAME_SHARE = 0.04
_TYPO_SHARE = 0.05
_SECOND_TYPO_SHARE = 0.25
_FIRST_LETTER_SHARE = 0.04
_SHORTEST_MISTYPED = 5
_QUALIFIER_SHARE = 0.04
_QUALIFIED = ("{} {}", "{} {}", "{} {}.", "{} ({})", "{}/{}", "{}-{}")
_WRONG_POSTCODE_SHARE = 0.03
_LOST_ZERO_SHARE = 0.08
_NO_COMMAS_SHARE = 0.25
_LOWER_CASE_SHARE = 0.25


class CaseWriter:
    """`addresses` are real ones with their points. They also say which countries people ask about most."""

    def __init__(self, atlas: Atlas, addresses: list[Address], random: Random) -> None:
        self._atlas, self._addresses, self._random = atlas, addresses, random
        self._vocabulary = Vocabulary(atlas, random)
        self._grammar = Grammar(random, self._vocabulary.supply)
        self._places: dict[tuple[str, str], list[Place]] = {}
        for place in atlas.places.values():
            if place.country in atlas.countries:
                for country in (place.country, ""):
                    self._places.setdefault((place.placetype, country), []).append(place)
        self._weights = {
            group: list(accumulate(place.population or _HAMLET_POPULATION for place in places))
            for group, places in self._places.items()
        }

    def cases(self) -> Iterator[Case]:
        while True:
            kind = weighted(_KINDS, self._random)
            case = self._address() if kind == "address" and self._addresses else self._made_up(kind)
            if case:
                yield case

    def _address(self) -> Case | None:
        address = self._random.choice(self._addresses)
        case = self._write(address, weighted(_ADDRESS_FORMS, self._random), self._scope(address.country))
        return case and case.model_copy(update={"is_surveyed": True})

    def _made_up(self, kind: str) -> Case | None:
        random = self._random
        place = self._draw(weighted(_AREA_KINDS, random) if kind == "area" else LOCALITY)
        scope = self._scope(place.country)
        self._vocabulary.address = Address(place.country)
        if kind == "no_address":
            return Case(text=self._grammar.phrase("no_address", random.choice((scope, Scope("en", "US")))))
        if kind == "person" and scope.language in _LANGUAGES_WITH_NAMES:
            return Case(text=" ".join(self._grammar.phrase(part, scope) for part in ("given", "surname")))
        if kind == "gibberish" and scope.language in _LANGUAGES_WITH_NAMES:
            return Case(text=self._grammar.phrase("gibberish", scope))
        if kind == "word":
            words = self._grammar.phrase(random.choice(("note", "prose", "sentence")), Scope("en", "US"))
            return Case(text=random.choice(words.split()))
        if kind == "area":
            return self._area(place, scope)
        address = self._atlas.describe(place, scope.language, True, random)
        if address.point != (place.lat, place.lon):  # it became a suburb
            address = self._atlas.describe(place, scope.language, False, random)
        address.number, address.street = (self._grammar.phrase(part, scope) for part in ("number", "street"))
        if kind == "street":
            real = random.choice(self._addresses) if self._addresses and random.random() < 0.5 else address
            return Case(text=self._street_line(real, self._scope(real.country))) if real.street else None
        if kind == "unknown_town":
            # A hamlet that the gazetteer lacks often has a namesake elsewhere.
            other = self._grammar.phrase("place", scope)
            spliced = splice(address.town, other)
            address.town = random.choice((spliced, spliced, other))
        elif place.names and random.random() < _OTHER_NAME_SHARE:
            address.town = random.choice(place.names).text
        elif random.random() < 0.5:
            address.town = place.name
        form = weighted(_TOWN_FORMS, random)
        # An invented postcode stands for a real one only where the gazetteer has none to confuse it with.
        if not self._atlas.has_postcode(place) and (self._atlas.postcodes.get(place.country) or "town" not in form):
            address.postcode = ""
        case = self._write(address, form, scope)
        return case and case.model_copy(update={"locality": place.name})

    def _draw(self, placetype: str) -> Place:
        """Mostly as often as a place has inhabitants."""
        random = self._random
        is_worldwide = not self._addresses or random.random() < _WORLDWIDE_SHARE
        group = placetype, "" if is_worldwide else random.choice(self._addresses).country
        group = next(known for known in (group, (placetype, ""), (COUNTRY, "")) if known in self._places)
        if random.random() < _ANY_TOWN_SHARE:
            return random.choice(self._places[group])
        return random.choices(self._places[group], cum_weights=self._weights[group])[0]

    def _scope(self, country: str) -> Scope:
        return Scope(self._random.choice(locale_of(country).languages), country)

    def _area(self, area: Place, scope: Scope) -> Case:
        country = self._atlas.country_name(area.country, scope.language, self._random)
        text = country
        if area.placetype != COUNTRY:
            text = name_of(area, self._random.choice((scope.language, "en")), self._random) or area.name
            text += f", {country}" if self._random.random() < 0.3 else ""
        km = max(NEAR_KM, area.radius_km or 0)
        return Case(text=text, lat=area.lat, lon=area.lon, km=km, country=area.country, area=area.placetype)

    def _street_line(self, address: Address, scope: Scope) -> str:
        parts = address.number, address.street
        return " ".join(parts if number_comes_first(*scope) else parts[::-1]).strip()

    def _write(self, address: Address, form: str, scope: Scope) -> Case | None:
        random, typed = self._random, self._mistyped(address)
        parts = {name: getattr(typed, name, "") for name in form.split()}
        if "street" in parts and is_written_in(address.street, scope.language):
            parts["street"] = self._street_line(address, scope)
        if "country" in parts:
            parts["country"] = self._atlas.country_name(address.country, scope.language, random)
        if parts.get("postcode") and "town" in parts and locale_of(address.country).postcode_first:
            parts["town"] = f"{parts.pop('postcode')} {parts['town']}"
        if not (address.point and any(parts.get(name) for name in ("town", "postcode", "region"))):
            return None
        text = (" " if random.random() < _NO_COMMAS_SHARE else ", ").join(filter(None, parts.values()))
        return Case(
            text=text.lower() if random.random() < _LOWER_CASE_SHARE else text,
            lat=address.point[0],
            lon=address.point[1],
            country=address.country,
            locality=address.town or None,
        )

    def _mistyped(self, address: Address) -> Address:
        random, town, code = self._random, address.town, address.postcode
        if len(town) >= _SHORTEST_MISTYPED and random.random() < _TYPO_SHARE:
            for _ in range(1 + (random.random() < _SECOND_TYPO_SHARE)):
                town = town[1:] if random.random() < _FIRST_LETTER_SHARE else mistype(town, random)
        elif town and random.random() < _QUALIFIER_SHARE:
            nearby = address.county or address.region or self._grammar.phrase("place", self._scope(address.country))
            town = random.choice(_QUALIFIED).format(town, nearby[: random.choice((2, 4, 5, 6, 20))].strip())
        digits = [index for index, character in enumerate(code) if character.isdigit()]
        if digits and random.random() < _WRONG_POSTCODE_SHARE:
            at = random.choice(digits)
            code = f"{code[:at]}{random.randrange(10)}{code[at + 1 :]}"
        elif code.isdigit() and random.random() < _LOST_ZERO_SHARE:
            code = code.lstrip("0")
        return replace(address, town=town, postcode=code)
