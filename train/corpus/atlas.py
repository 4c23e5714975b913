"""Draws real (suburb, town, county, region, postcode) tuples from the gazetteer, named as local people name them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from random import Random

from resolver.records import COUNTRY, COUNTY, LOCALITY, Place, Postcode
from train.corpus.locales import is_written_in, locale_of
from train.corpus.records import Address

_BY_POSTCODE_SHARE = 0.5
_LARGEST_TOWNS_SHARE = 0.12
_LARGEST_TOWNS = (1, 5, 20, 50)
_POPULATION_POWER = 0.5
_LEAST_POPULATION = 500
_COUNTY_CODE_SHARE = {"IT": 0.7}
_TRIES_FOR_SCRIPT = 8
# Here the post's name for a town is a usual one: "Odense C", "Marbach LU".
_POSTAL_NAME_COUNTRIES = ("CH", "DK", "SE", "PT", "NO", "GB")
_POSTAL_NAME_SHARE = 0.7
_CITY_COUNTY_COUNTRIES = ("GB", "NZ", "AU", "CA", "ZA")
_CITY_POPULATION = 20_000
_OTHER_REGION_NAME_SHARE = 0.35
_BILINGUAL_REGION_COUNTRIES = ("ES", "IT", "BE", "CH", "FI")
_MILITARY_POST = re.compile("([ADF]PO) (A[AEP])", re.IGNORECASE)
_SLAVIC_AREA = re.compile("(?:ая|ька) область$|ий (?:край|район)$|^Республика ")


class Atlas:
    def __init__(self, places: Iterable[Place], postcodes: Iterable[Postcode]) -> None:
        self.places: dict[int | None, Place] = {place.id: place for place in places}
        self.countries = {place.country: place for place in self.places.values() if place.placetype == COUNTRY}
        self.postcodes: dict[str, list[Postcode]] = defaultdict(list)
        self.towns: dict[str, list[Place]] = defaultdict(list)
        self._postcodes_of_town: dict[int | None, list[Postcode]] = defaultdict(list)
        self._towns_of_area: dict[int | None, list[Place]] = defaultdict(list)
        self._town_by_name: dict[tuple[str, str], Place] = {}
        for postcode in postcodes:
            if postcode.town_id:
                self.postcodes[postcode.country].append(postcode)
                self._postcodes_of_town[postcode.town_id].append(postcode)
        towns = (place for place in self.places.values() if place.placetype == LOCALITY)
        for town in sorted(towns, key=lambda town: -town.population):
            self._towns_of_area[town.county_id or town.region_id].append(town)
            for name in usual_names(town):
                self._town_by_name.setdefault((town.country, name.lower()), town)
            if town.id > 0:
                self.towns[town.country].append(town)
        counties = (place for place in self.places.values() if place.placetype == COUNTY)
        self._county_names = {(county.country, name.lower()) for county in counties for name in usual_names(county)}
        self._town_weights = {
            country: list(accumulate(max(town.population, _LEAST_POPULATION) ** _POPULATION_POWER for town in towns))
            for country, towns in self.towns.items()
        }

    def find_town(self, country: str, name: str) -> Place | None:
        return self._town_by_name.get((country, name.lower()))

    def is_only_a_county(self, country: str, name: str) -> bool:
        town = self.find_town(country, name)
        return (country, name.lower()) in self._county_names and not (town and town.population)

    def has_postcode(self, town: Place) -> bool:
        return town.id in self._postcodes_of_town

    def is_city(self, country: str, name: str) -> bool:
        town = self.find_town(country, name)
        return town is not None and town.population >= _CITY_POPULATION

    def draw_town(self, country: str, language: str, random: Random) -> Place:
        """A town with a name in the language's script, if a few tries find one."""
        for _ in range(_TRIES_FOR_SCRIPT):
            if self.towns[country] and random.random() < _LARGEST_TOWNS_SHARE:
                town = random.choice(self.towns[country][: random.choice(_LARGEST_TOWNS)])
            elif self.postcodes[country] and random.random() < _BY_POSTCODE_SHARE:
                town = self.places[random.choice(self.postcodes[country]).town_id]
            elif self.towns[country]:
                town = random.choices(self.towns[country], cum_weights=self._town_weights[country])[0]
            else:
                return self.countries[country]
            if _names_in(town, language):
                break
        return town

    def describe(self, town: Place, language: str, with_suburb: bool, random: Random) -> Address:
        """The town's tuple. A hamlet that is asked for a suburb becomes one, of the chief town nearby."""
        address = Address(town.country)
        postcodes, postal_name = self._postcodes_of_town.get(town.id), ""
        if postcodes:
            postcode = random.choice(postcodes)
            address.postcode, cedex, office = postcode.code.partition(" CEDEX")
            address.cedex, postal_name = (cedex + office).strip(), postcode.place_name
        elif examples := locale_of(town.country).postcode_examples:
            address.postcode = re.sub(r"(?<=.)\d", lambda _: str(random.randrange(10)), random.choice(examples))
        neighbours = self._towns_of_area.get(town.county_id or town.region_id)
        if with_suburb and neighbours:
            if town.id < 0 and not locale_of(town.country).postcode_first:
                suburb, town = town, neighbours[0]
            else:
                suburb = random.choice(neighbours)
            if suburb.population <= town.population and suburb != town:
                address.suburb = name_of(suburb, language, random)
        address.town, address.point = name_of(town, language, random), (town.lat, town.lon)
        if town.country in _POSTAL_NAME_COUNTRIES and postal_name and random.random() < _POSTAL_NAME_SHARE:
            address.town = postal_name
        elif town.country == "DE" and with_suburb and postal_name.startswith(f"{town.name} "):  # "Hamburg Eidelstedt"
            district = postal_name.rpartition(") ")[2].removeprefix(f"{town.name} ")
            address.suburb = district if district[0].isupper() else address.suburb
        if county := self.places.get(town.county_id):
            code = _letter_code(county, _COUNTY_CODE_SHARE.get(town.country, 0), random)
            name = min(_names_in(county, language) or [county.name], key=len)
            # Where a city is a county of its own, its name after a suburb is still the town.
            if town.country not in _CITY_COUNTY_COUNTRIES or not self.is_city(town.country, name):
                address.county = code or name
        if region := self.places.get(town.region_id):
            code = _letter_code(region, locale_of(town.country).region_code_share, random)
            address.region = code or _region_name(region, language, random)
        if military := _MILITARY_POST.fullmatch(address.town):
            address.town, address.region = military.groups()
        return address

    def other_name(self, country: str, town_name: str, random: Random) -> str:
        """The town's name in another language, or failing that another town's."""
        town = self.find_town(country, town_name)
        names = [name.text for name in town.names if is_written_in(name.text, "en")] if town else []
        return random.choice(names) if names and random.random() < 0.5 else self.draw_town(country, "en", random).name

    def country_name(self, country: str, language: str, random: Random) -> str:
        place = self.countries[country]
        local = [name.text for name in place.names if name.language == language] or [place.name]
        aliases = [name.text for name in place.names if name.language in (None, "en")] or local
        foreign = [name.text for name in place.names if name.language in ("de", "fr", "es", "nl", "it", "ru")] or local
        kinds = ([place.name], local, aliases, foreign, place.codes[:1], place.codes[-1:])
        return random.choice(random.choices(kinds, (26, 22, 7, 3, 38, 4))[0])


def usual_names(place: Place) -> list[str]:
    return [place.name, *(name.text for name in place.names if name.preferred)]


def name_of(place: Place, language: str, random: Random) -> str:
    name = random.choice(_names_in(place, language) or [place.name])
    # Some postal lists give two scripts ("София / Sofija") or put the article last ("Coruña, A").
    return random.choice(name.split(" / ")).partition(",")[0].partition(" (")[0]


def _region_name(region: Place, language: str, random: Random) -> str:
    """Regions are often written by their formal name or in a second language."""
    others = [name.text for name in region.names if is_written_in(name.text, language) and "," not in name.text]
    if language == "en" or not others or random.random() > _OTHER_REGION_NAME_SHARE:
        return name_of(region, language, random)
    if region.country in _BILINGUAL_REGION_COUNTRIES and random.random() < _OTHER_REGION_NAME_SHARE:
        return f"{name_of(region, language, random)}/{random.choice(others)}"
    return random.choice(others)


def _names_in(place: Place, language: str) -> list[str]:
    usual = [name for name in usual_names(place) if is_written_in(name, language)]
    others = [] if usual else [name.text for name in place.names if is_written_in(name.text, language)]
    # Names carry no language. Among the many in Cyrillic, an area's ending tells the Russian and Ukrainian ones.
    return usual or [name for name in others if _SLAVIC_AREA.search(name)] or others


def _letter_code(place: Place, share: float, random: Random) -> str:
    codes = [code for code in place.codes if code.isalpha()]
    return random.choice(codes) if codes and random.random() < share else ""
