"""How each country writes addresses: languages, script, order, and how often the optional parts appear."""

from functools import cache
from typing import NamedTuple

import regex
from babel.core import get_global
from babel.languages import get_official_languages
from i18naddress import load_validation_data

from train.corpus.grammar import rules

# Where street signs and address books do not follow the list of official languages. Repeats add weight.
_LANGUAGES = {
    "US": "en", "PR": "es", "CA": "en en en fr", "GB": "en", "IE": "en", "NZ": "en", "ZA": "en", "SG": "en", "PH": "en",
    "IN": "en en en en hi", "PK": "en en ur", "BD": "en bn", "NP": "en ne", "LK": "en", "KE": "en", "TZ": "en",
    "CH": "de de de de fr fr it", "BE": "nl nl fr", "LU": "fr fr fr de", "FI": "fi fi fi fi sv", "NO": "nb",
    "ES": "es es es es ca", "IT": "it", "DE": "de", "AT": "de", "DK": "da", "SE": "sv", "NL": "nl", "IL": "he",
    "BY": "ru", "KZ": "ru", "KG": "ru", "TJ": "ru", "UZ": "uz ru", "UA": "uk uk ru", "MD": "ro", "AZ": "az",
    "RS": "sr hr", "BA": "bs", "ME": "hr", "XK": "sq", "PE": "es", "EC": "es", "BO": "es", "PY": "es", "CY": "el en",
    "HK": "zh en", "TW": "zh", "MO": "zh", "MK": "mk", "MT": "en", "EG": "ar",
    "JP": "en en en ja", "TR": "tr", "RU": "ru",
}  # fmt: skip
_NUMBER_FIRST_LANGUAGES = {"en", "fr", "vi", "th", "ar", "hi", "bn", "ne", "ur", "ms", "hy"}
_NUMBER_FIRST = {"PR": True, "BE": False, "CH": False}
_HAN_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han", "Kore": "Hangul"}

# Shares of addresses that name the part: the usual share, and the countries that differ.
_REGION_SHARE = (
    0.15,
    {"US": 0.8, "CA": 0.8, "AU": 0.8, "BR": 0.7, "MX": 0.6, "IN": 0.5, "PR": 0.5, "GB": 0.05}
    | {"NZ": 0.03, "IE": 0.04, "ES": 0.3, "PK": 0.5, "EG": 0.6, "PH": 0.3, "KR": 0.5, "CO": 0.3, "PE": 0.3},
)
_COUNTY_SHARE = (
    0.03,
    {"GB": 0.25, "IE": 0.4, "IT": 0.25, "ES": 0.15, "RU": 0.1, "US": 0.015, "DE": 0.005}
    | {"TR": 0.6, "VN": 0.45, "EG": 0.45, "CY": 0.25, "NZ": 0.005, "AU": 0.005, "NL": 0.005, "CA": 0.01},
)
_SUBURB_SHARE = (
    0.08,
    {"US": 0.015, "CA": 0.03, "DE": 0.17, "GB": 0.3, "IE": 0.3, "NZ": 0.4, "AU": 0.15, "BR": 0.5, "MX": 0.5}
    | {
        "IN": 0.5,
        "ZA": 0.4,
        "TR": 0.12,
        "VN": 0.1,
        "CL": 0.35,
        "PK": 0.35,
        "AT": 0.15,
        "BE": 0.12,
        "FR": 0.03,
        "NL": 0.02,
        "PL": 0.03,
        "ES": 0.04,
        "IT": 0.05,
    },
)
_REGION_CODE_SHARE = (
    0.04,
    {"US": 0.85, "CA": 0.65, "AU": 0.75, "BR": 0.8, "MX": 0.15, "CH": 0.1, "IN": 0.1, "CO": 0.3},
)


class Locale(NamedTuple):
    languages: tuple[str, ...]
    postcode_first: bool
    postcode_examples: tuple[str, ...]
    region_share: float
    county_share: float
    suburb_share: float
    region_code_share: float


@cache
def locale_of(country: str) -> Locale:
    try:
        postal = load_validation_data(country.lower())[country]
    except ValueError:
        postal = {}
    template = postal.get("fmt", "")
    languages = _LANGUAGES[country].split() if country in _LANGUAGES else _official_languages(country)
    if script_of(languages[0]) != "Latn":
        languages = [*languages * 6, "en"]
    return Locale(
        tuple(languages),
        0 <= template.find("%Z") < template.find("%C"),
        tuple(postal["zipex"].split(",")) if "zipex" in postal else (),
        *(
            by_country.get(country, usual)
            for usual, by_country in (_REGION_SHARE, _COUNTY_SHARE, _SUBURB_SHARE, _REGION_CODE_SHARE)
        ),
    )


def number_comes_first(language: str, country: str) -> bool:
    return _NUMBER_FIRST.get(country, language in _NUMBER_FIRST_LANGUAGES)


@cache
def script_of(language: str) -> str:
    script = get_global("likely_subtags")[language].split("_")[1]
    return _HAN_SCRIPTS.get(script, script)


def is_written_in(text: str, language: str) -> bool:
    return _script_pattern(script_of(language)).match(text) is not None


@cache
def _script_pattern(script: str) -> regex.Pattern:
    return regex.compile(rf"\P{{L}}*\p{{Script={script}}}")


def _official_languages(country: str) -> list[str]:
    spoken = [language.partition("_")[0] for language in get_official_languages(country, de_facto=True)]
    return [language for language in spoken if language in rules()["street"]][:2] or ["en"]
