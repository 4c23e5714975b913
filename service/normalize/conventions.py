"""How each country writes its addresses, from Google's address data."""

from functools import cache
from typing import NamedTuple

from i18naddress import get_validation_rules

from resolver.keys import name_key

_DEFAULT_LAYOUT = "%O%n%A%n%D%n%C %S %Z"
_LONGEST_CODE = 3


class Conventions(NamedTuple):
    """A layout has %O for the venue, %A the street, %D the suburb, %C the town, %S the region and %Z the postcode."""

    layout: str
    latin_layout: str
    region_codes: dict[str, str]
    """By the key of each name of a region, its usual short form."""


@cache
def conventions_of(country: str) -> Conventions:
    try:
        rules = get_validation_rules({"country_code": country})
    except ValueError:
        return Conventions(_DEFAULT_LAYOUT, _DEFAULT_LAYOUT, {})
    codes = {
        name_key(spelling): code
        for code, name in rules.country_area_choices
        for spelling in (code, name)
        if code.isascii() and len(code) <= _LONGEST_CODE
    }
    return Conventions(rules.address_format, rules.address_latin_format, codes)
