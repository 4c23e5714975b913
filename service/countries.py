"""Countries by their ISO codes and English names."""

from functools import cache
from typing import NamedTuple

import pycountry


class Country(NamedTuple):
    code: str
    name: str


def find_country(code_or_name: str) -> Country | None:
    return _countries().get(code_or_name.strip().casefold())


def spelt_country(code_or_name: str) -> str:
    """Its name, or the text itself if that is unknown."""
    country = find_country(code_or_name)
    return country.name if country else code_or_name


@cache
def _countries() -> dict[str, Country]:
    known = {}
    for country in pycountry.countries:
        name = getattr(country, "common_name", country.name)
        for key in (country.alpha_2, country.alpha_3, country.name, name):
            known[key.casefold()] = Country(country.alpha_2, name)
    return known | {"uk": known["gb"]}
