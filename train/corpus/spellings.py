"""Splits a street into its affixes, and respells words with their usual abbreviations."""

import re
import tomllib
from pathlib import Path
from random import Random

from train.corpus.records import Piece

_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_ROAD_WORD = re.compile(r"(?i)\b(?:highway|hwy|route|rte|(?:county|state|township|range) (?:road|rd))$")
_DOT_SHARE = 0.3
_LEAST_STEM = 3
_STREET_ENDS = ("upper", "lower", "extension", "ext")


def _groups(table: str) -> dict[str, dict[str, list[str]]]:
    """By language, each lower-case spelling with its group."""
    return {
        language: {word.lower(): group.split() for group in text.split(",") for word in group.split()}
        for language, text in _TABLES[table].items()
    }


_TYPES, _DIRECTIONS, _WORDS, _ENDINGS = map(_groups, ("types", "directions", "words", "endings"))
_VARYING = {word for table in (_TYPES, _DIRECTIONS, _WORDS) for words in table.values() for word in words}
_ENDING = re.compile("({})$".format("|".join(word for words in _ENDINGS.values() for word in words)))


def _plain(word: str) -> str:
    return word.lower().replace(".", "")


def is_street_type(word: str, language: str) -> bool:
    return _plain(word) in _TYPES[language]


def is_direction(word: str) -> bool:
    return _plain(word) in _DIRECTIONS["en"]


def ends_in_road_word(street: str) -> bool:
    """Whether a number after the street would read as the road's own."""
    return _ROAD_WORD.search(street) is not None


def find_affixes(street: str, language: str) -> tuple[str, str]:
    """The prefix and the suffix. A name always keeps a word: "North St" has no prefix."""
    words = street.split(" ")
    if language == "fr":
        return (words[0] if len(words) > 1 and is_street_type(words[0], "fr") else ""), ""
    if language != "en":
        return "", ""
    end = len(words)
    # In "Avenue N" the letter is the name.
    if (
        end > 1
        and (is_direction(words[-1]) or _plain(words[-1]) in _STREET_ENDS)
        and not (end == 2 and _plain(words[0]) in ("avenue", "ave"))
    ):
        end -= 1
    if end > 1 and is_street_type(words[end - 1], "en") and not (end == 2 and _plain(words[0]) == "the"):
        end -= 1
    return (words[0] if end > 1 and is_direction(words[0]) else ""), " ".join(words[end:])


def street_pieces(street: str, affixes: tuple[str, str]) -> list[Piece]:
    prefix, suffix = affixes
    name = street[len(prefix) : len(street) - len(suffix)].strip()
    parts = (("street_prefix", prefix), ("street", name), ("street_suffix", suffix))
    return [(tag, text) for tag, text in parts if text]


def respell(text: str, tag: str | None, language: str, random: Random) -> str:
    """Swaps each word that has other spellings for one of them."""
    if tag in ("street_prefix", "street_suffix"):
        tables = [_DIRECTIONS.get(language, {}), _TYPES.get(language, {})]
    elif tag == "locality" and language == "en":
        tables = [_WORDS["en_towns"]]
    else:
        tables = [_WORDS.get(language, {})]
    return " ".join(_respell_word(word, tables, _ENDINGS.get(language, {}), random) for word in text.split(" "))


def _respell_word(word: str, tables: list[dict[str, list[str]]], endings: dict[str, list[str]], random: Random) -> str:
    plain = _plain(word)
    for table in tables:
        if plain in table:
            return _pick(table[plain], random)
    for ending, group in endings.items():
        if len(ending) > 2 and plain.endswith(ending) and len(plain) >= len(ending) + _LEAST_STEM:
            return word.rstrip(".")[: -len(ending)] + _pick(group, random)
    return word


def _pick(group: list[str], random: Random) -> str:
    spelling = random.choice(group[:2] * 2 + group)
    is_short = len(spelling) < len(group[0]) and spelling.isalpha()
    return spelling + "." if is_short and random.random() < _DOT_SHARE else spelling


def street_name(street: str) -> str:
    """A street without the words that have other spellings, so that "N Main St" and "Main Street" agree."""
    words = street.replace("-", " ").split()
    return " ".join(_ENDING.sub("", word) for word in map(_plain, words) if word not in _VARYING) or street
