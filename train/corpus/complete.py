"""Fills in the parts that a source's address lacks, from the gazetteer, other sources and the phrase grammar."""

from dataclasses import replace
from random import Random

from train.corpus.atlas import Atlas
from train.corpus.grammar import Grammar, Scope
from train.corpus.locales import is_written_in, locale_of
from train.corpus.noise import splice
from train.corpus.records import Address
from train.corpus.spellings import is_street_type
from train.corpus.vocabulary import Vocabulary

_MOVED_SHARE = 0.35
"""Real streets that are put in another town, because most registers cover only part of a country."""
_INVENTED_TOWN_SHARE = 0.06
"""Towns that no gazetteer has: the lexicon must stay evidence and not become a requirement."""
_WRONG_POSTCODE_SHARE = 0.05
_REAL_STREET_SHARE = 0.5
# Real streets that give way to generated ones, which bring the kinds that a register lacks.
_GENERATED_STREET_SHARE = {"CA": 0.12, "ES": 0.15, "IT": 0.08, "AT": 0.1, "BE": 0.1}
_USUAL_GENERATED_STREET_SHARE = 0.04
_REAL_SUBURB_SHARE = 0.5
_NEW_NUMBER_SHARE = 0.3
# Where signs give two languages at once: the share of such addresses, and the other languages.
_BILINGUAL = {"BE": (0.12, ("nl", "fr")), "IT": (0.04, ("de",)), "ES": (0.04, ("eu", "ca")), "GB": (0.005, ("cy",))}
_LARGEST_FIRST = ("JP", "CN", "TW", "KR")


class Completer:
    def __init__(self, atlas: Atlas, vocabulary: Vocabulary, grammar: Grammar, random: Random) -> None:
        self._atlas = atlas
        self._vocabulary = vocabulary
        self._grammar = grammar
        self._random = random

    def complete(self, source: Address) -> tuple[Address, Scope]:
        """A copy with a street, a number and a place. It has a suburb only as often as its country writes one."""
        chance = self._random.random
        address = self._vocabulary.address = replace(source)
        if chance() < _GENERATED_STREET_SHARE.get(address.country, _USUAL_GENERATED_STREET_SHARE):
            address.street, address.affixes = "", None
        elif not address.street and chance() < _REAL_STREET_SHARE:
            address.street = self._vocabulary.from_stock("street", address.country)
        scope = Scope(self._language(address), address.country)
        self._complete_place(address, scope)
        address.street = address.street or self._grammar.phrase("street", scope)
        if address.country in _BILINGUAL and chance() < _BILINGUAL[address.country][0]:
            self._add_second_language(
                address, Scope(self._random.choice(_BILINGUAL[address.country][1]), address.country)
            )
        if not address.number or chance() < _NEW_NUMBER_SHARE:
            address.number = self._grammar.phrase("number", scope)
        return address, scope

    def _add_second_language(self, address: Address, scope: Scope) -> None:
        joint = self._random.choice((" - ", " - ", "/", " / "))
        if self._random.random() < 0.6:
            names = [address.street, self._grammar.phrase("street", scope)]
            address.street, address.affixes = joint.join(self._random.sample(names, 2)), ("", "")
        if self._random.random() < 0.7:
            names = [address.town, self._atlas.other_name(address.country, address.town, self._random)]
            address.town = joint.join(self._random.sample(names, 2))

    def _language(self, address: Address) -> str:
        languages = locale_of(address.country).languages
        if "fr" in languages and address.street:
            if is_street_type(address.street.partition(" ")[0], "fr"):
                return "fr"
            languages = tuple(language for language in languages if language != "fr") or languages
        if known := address.street or address.town:
            languages = tuple(language for language in languages if is_written_in(known, language)) or languages
        return self._random.choice(languages)

    def _complete_place(self, address: Address, scope: Scope) -> None:
        chance, country = self._random.random, address.country
        keeps_place = bool(address.town) and (country in _LARGEST_FIRST or chance() > _MOVED_SHARE)
        with_suburb = country in _LARGEST_FIRST or chance() < locale_of(country).suburb_share
        town = self._atlas.find_town(country, address.town) if keeps_place else None
        town = town or self._atlas.draw_town(country, scope.language, self._random)
        drawn = self._atlas.describe(town, scope.language, with_suburb, self._random)
        if drawn.postcode:
            drawn.postcode += self._grammar.phrase("postcode_ending", scope) if _is_partial(drawn) else ""
        if with_suburb and country not in _LARGEST_FIRST and chance() < _REAL_SUBURB_SHARE:
            stocked = self._vocabulary.from_stock("suburb", country)
            drawn.suburb = stocked if is_written_in(stocked, scope.language) else drawn.suburb

        for part in ("suburb", "town", "county", "region", "postcode"):
            if not keeps_place or not getattr(address, part):
                setattr(address, part, getattr(drawn, part))
        if not keeps_place:
            address.cedex, address.point = drawn.cedex if chance() < 0.3 else "", drawn.point
        elif country in ("US", "CA", "AU", "BR") and town.name.lower() == address.town.lower() and chance() < 0.3:
            address.region = drawn.region
        if not with_suburb or address.suburb.lower() == address.town.lower():
            address.suburb = ""
        if country not in _LARGEST_FIRST and chance() < _INVENTED_TOWN_SHARE:
            address.town, address.point = splice(address.town, self._grammar.phrase("place", scope)), None
        if address.postcode[2:3].isdigit() and chance() < _WRONG_POSTCODE_SHARE:
            address.postcode = f"{address.postcode[:2]}{self._random.randrange(10)}{address.postcode[3:]}"


def _is_partial(address: Address) -> bool:
    """The gazetteer holds only the first part of some countries' postcodes."""
    return address.country in ("GB", "IM", "JE", "GG", "CA", "IE", "NL", "MT") and len(address.postcode) <= 4
