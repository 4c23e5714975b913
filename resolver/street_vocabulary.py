"""The words of one country's street names, from `street_words.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from model_store.text.folding import fold_words

_DEFAULT_LANGUAGE = "en"
_COUNTED_SINGLY = 20
_NEVER = "(?!)"


class Vocabulary:
    """A meaning is a word's standard spelling, folded; that of a number is its digits. The dicts give meanings."""

    def __init__(self, languages: list[dict[str, Any]]) -> None:
        self.meanings: dict[str, str] = {}
        self.titles: dict[str, str] = {}
        self.routes: dict[str, str] = {}
        self.pairs: dict[tuple[str, ...], str] = {}
        """For spellings of two words, such as "N.W."."""
        self.spellings: dict[str, set[str]] = {}
        self.readings: dict[str, set[str]] = {}
        """Every meaning that a spelling may have."""
        self.standard: dict[str, str] = {}
        self.types: set[str] = set()
        self.leading_types: set[str] = set()
        self.directions: set[str] = set()
        for language in languages:
            self._add(language)
        self.unambiguous = frozenset(fold_words(" ".join(_words(languages, "unambiguous"))))
        self.articles = frozenset(_words(languages, "articles"))
        self.digraphs = _words(languages, "digraphs")
        endings = "|".join(fold_words(" ".join(_words(languages, "endings"))))
        self.compound = re.compile(f"(.{{3,}}?)({endings or _NEVER})")
        ordinals = "|".join(_words(languages, "ordinal_endings"))
        self.ordinal_ending = re.compile(rf"(?<=\d)(?:{ordinals or _NEVER})\b", re.IGNORECASE)

    def _add(self, language: dict[str, Any]) -> None:
        types = self._read(language.get("types", ""), self.meanings)
        self.types |= types | self._read(language.get("endings", ""), self.meanings)
        self.leading_types |= types if language.get("type_first") else set()
        self.directions |= self._read(language.get("directions", ""), self.meanings)
        self._read(language.get("words", ""), self.meanings)
        self._read(language.get("titles", ""), self.titles)
        self._read(language.get("routes", ""), self.routes)
        for rank, group in enumerate(language.get("numbers", "").split(","), 1):
            value = rank if rank <= _COUNTED_SINGLY else _COUNTED_SINGLY + 10 * (rank - _COUNTED_SINGLY)
            self._note(str(value), group, self.meanings)

    def _read(self, groups: str, into: dict[str, str]) -> set[str]:
        meanings = set()
        for group in filter(str.strip, groups.split(",")):
            standard = group.split()[0]
            meanings.add(meaning := "".join(fold_words(standard)))
            self.standard.setdefault(meaning, standard)
            self._note(meaning, group, into)
        return meanings

    def _note(self, meaning: str, group: str, into: dict[str, str]) -> None:
        for words in map(fold_words, group.split()):
            self.spellings.setdefault(meaning, set()).add("".join(words))
            self.readings.setdefault("".join(words), set()).add(meaning)
            if len(words) > 1:
                self.pairs.setdefault(tuple(words), meaning)
            else:
                into.setdefault(words[0], meaning)


def _words(languages: list[dict[str, Any]], part: str) -> list[str]:
    return [word for language in languages for word in language.get(part, "").split()]


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("street_words.toml").read_text(encoding="utf-8"))


@cache
def _vocabulary(names: tuple[str, ...]) -> Vocabulary:
    return Vocabulary([_languages()[name] for name in names])


@cache
def vocabulary_of(country: str | None) -> Vocabulary:
    names = [name for name, language in _languages().items() if country in language["countries"].split()]
    return _vocabulary(tuple(names or [_DEFAULT_LANGUAGE]))


def all_vocabularies() -> list[Vocabulary]:
    return [_vocabulary((name,)) for name in _languages()]
