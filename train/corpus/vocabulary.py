"""The open word classes of the phrase grammar: names from Faker, the gazetteer and the sources read so far."""

import re
import warnings
from collections import defaultdict
from functools import cache
from random import Random

from babel.dates import get_month_names
from faker import Faker
from faker.config import AVAILABLE_LOCALES

from train.corpus.atlas import Atlas, name_of
from train.corpus.grammar import Scope
from train.corpus.locales import is_written_in
from train.corpus.records import Address

_FAKER_METHODS = {
    "surname": "last_name",
    "given": "first_name",
    "listed": "street_name",
    "prose": "catch_phrase",
    "gibberish": "sentence",
}
_FAKER_DRAWS = 1500
_RELATED_LANGUAGE = {"nb": "no", "nn": "no", "bs": "hr", "ca": "es", "be": "ru", "kk": "ru", "ms": "id", "fo": "is"}
_STOCKED_PARTS = ("street", "suburb", "venue")
_STOCK_SIZE = 60_000
_RANGE_JOINTS = ("-",) * 12 + (" - ", " - ", "/", "/", ",", ", ", ";", "+")


class Vocabulary:
    def __init__(self, atlas: Atlas, random: Random) -> None:
        self._atlas = atlas
        self._random = random
        self._from_faker: dict[tuple[str, str], list[str]] = {}
        self._stock: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.address = Address("")
        """The address being written, whose parts a pattern may use."""

    def stock_up(self, address: Address) -> None:
        for part in _STOCKED_PARTS:
            if value := getattr(address, part):
                shelf = self._stock[part, address.country]
                if len(shelf) < _STOCK_SIZE:
                    shelf.append(value)
                else:
                    shelf[self._random.randrange(_STOCK_SIZE)] = value

    def from_stock(self, part: str, country: str) -> str:
        """A real street, suburb or venue of the country, or "" if no source has given one."""
        return self._random.choice(self._stock[part, country] or [""])

    def supply(self, symbol: str, scope: Scope) -> str:
        if symbol == "range":
            first = self._random.randint(1, self._random.choice((30, 200, 2000 if scope.language == "en" else 60)))
            return (
                f"{first}{self._random.choice(_RANGE_JOINTS)}{first + self._random.choice((1, 2, 2, 2, 4, 4, 6, 10))}"
            )
        if symbol == "month":
            return _months(scope.language)[self._random.randrange(12)]
        if symbol in _FAKER_METHODS and (words := self._faker_words(symbol, scope)):
            return self._random.choice(words)
        if symbol == "place" or symbol in _FAKER_METHODS:
            town = self._atlas.draw_town(scope.country, scope.language, self._random)
            return re.sub(r" \w{1,3}\.$", "", name_of(town, scope.language, self._random))
        return getattr(self.address, symbol)

    def _faker_words(self, symbol: str, scope: Scope) -> list[str]:
        language = _RELATED_LANGUAGE.get(scope.language, scope.language)
        key = (symbol, f"{language}_{scope.country}")
        if key not in self._from_faker:
            wanted = (key[1], f"{language}_{language.upper()}", "en_US" if language == "en" else f"{language}_")
            locale = next((name for start in wanted for name in AVAILABLE_LOCALES if name.startswith(start)), "")
            if (symbol, locale) not in self._from_faker:
                words = self._draw(locale, _FAKER_METHODS[symbol]) if locale else []
                self._from_faker[symbol, locale] = [word for word in words if is_written_in(word, scope.language)]
            self._from_faker[key] = self._from_faker[symbol, locale]
        return self._from_faker[key]

    def _draw(self, locale: str, method: str) -> list[str]:
        with warnings.catch_warnings(action="ignore"):
            faker = Faker(locale, use_weighting=False)
        # Faker answers in English for what a locale lacks.
        own = any(type(provider).__module__.endswith(f"address.{locale}") for provider in faker.providers)
        if method == "street_name" and not own:
            return []
        faker.seed_instance(self._random.random())
        return sorted({getattr(faker, method)() for _ in range(_FAKER_DRAWS)})


@cache
def _months(language: str) -> list[str]:
    return [name.title() for name in get_month_names(locale=language).values()]
