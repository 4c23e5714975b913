"""Reads a street's name into words with standard meanings, so that its spellings compare equal."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from model_store.text.folding import fold_words
from resolver.street_vocabulary import Vocabulary, all_vocabularies, vocabulary_of

_CACHE_ENTRIES = 4096
_LONGEST_CACHED = 80
_WORDS_AROUND_TITLE = 8
# "Mary's" is one word, but "d'Arcy" is two.
_POSSESSIVE = re.compile(r"['’](?=[sS]\b)")
_TOKEN = re.compile(r"[^\s-]+")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d) (?=\d)")
_TENS = frozenset(str(tens) for tens in range(20, 100, 10))


class Kind(IntEnum):
    NAME = 0
    TYPE = 1
    DIRECTION = 2
    ARTICLE = 3


class Word(NamedTuple):
    text: str
    """As written, folded."""
    meaning: str
    kind: Kind


class StreetName(NamedTuple):
    """The keys run from the loosest to the strictest. For "Rue de Rivoli": rivoli, ruerivoli, ruederivoli."""

    words: tuple[Word, ...]
    core: str
    key: str
    identity: str

    def has(self, kind: Kind) -> bool:
        return any(word.kind is kind for word in self.words)


def read_street(name: str, country: str | None) -> StreetName:
    return (_read_street if len(name) <= _LONGEST_CACHED else _read_street.__wrapped__)(name, country)


@lru_cache(_CACHE_ENTRIES)
def _read_street(name: str, country: str | None) -> StreetName:
    words = _read_words(name, vocabulary_of(country))
    return StreetName(
        tuple(words),
        _joined([word.meaning for word in words if word.kind is Kind.NAME]),
        _joined([word.meaning for word in words if word.kind is not Kind.ARTICLE]),
        _joined([word.meaning for word in words]),
    )


def standard_spellings(text: str) -> list[str]:
    """A whole address, folded and with its abbreviations written out, in the languages that know most of its words."""
    readings = [(vocabulary, _read_words(text, vocabulary)) for vocabulary in all_vocabularies()]
    known = [sum(word.meaning in vocabulary.standard for word in words) for vocabulary, words in readings]
    best = [words for (_, words), count in zip(readings, known, strict=True) if count == max(known)]
    spelt = (" ".join(word.meaning for word in words) for words in (best if max(known) else best[:1]))
    return list(filter(None, dict.fromkeys(spelt)))


def written_out(name: str, country: str | None) -> str:
    """With its type, directions and titles in full, and otherwise as written: "North Main Street" for "N. Main St."."""
    vocabulary = vocabulary_of(country)
    remaining = list(read_street(name, country).words)

    def in_full(token: re.Match[str]) -> str:
        letters = "".join(fold_words(vocabulary.ordinal_ending.sub("", token[0])))
        own: list[Word] = []
        while remaining and len("".join(word.text for word in own)) < len(letters):
            own.append(remaining.pop(0))
        last = own[-1] if own else None
        if not last or last.meaning not in vocabulary.standard or len(last.text) >= len(last.meaning):
            return token[0]
        # Within a name, "Ky" may be Kentucky and "Lt" a lieutenant, so few words are safe to write out.
        if last.kind is Kind.NAME and last.meaning not in vocabulary.unambiguous:
            return token[0]
        standard = vocabulary.standard[last.meaning]
        if len(own) == 1:
            return standard if letters == last.text else token[0]
        stem = token[0].rstrip(".")[: -len(last.text)]
        return stem + (standard.lower() if stem[-1:].isalpha() else standard)

    return _TOKEN.sub(in_full, name)


def without_digraphs(text: str, country: str | None) -> str:
    return _plain(text, vocabulary_of(country))


def _joined(meanings: list[str]) -> str:
    """Two numbers stay apart, so that "1/12" is not "11/2"."""
    return _BETWEEN_NUMBERS.sub(".", " ".join(meanings)).replace(" ", "")


def _read_words(name: str, vocabulary: Vocabulary) -> list[Word]:
    texts, meanings = _meanings(fold_words(_POSSESSIVE.sub("", vocabulary.ordinal_ending.sub("", name))), vocabulary)
    kinds = [Kind.ARTICLE if meaning in vocabulary.articles else Kind.NAME for meaning in meanings]
    if len(kinds) > 1 and kinds[-1] is Kind.ARTICLE:
        # As in "Rua D".
        kinds[-1] = Kind.NAME
    for end in {0, len(kinds) - 1} if kinds else ():
        if meanings[end] in vocabulary.directions:
            kinds[end] = Kind.DIRECTION
    if types := [index for index, meaning in enumerate(meanings) if meaning in vocabulary.types]:
        kinds[0 if meanings[0] in vocabulary.leading_types else types[-1]] = Kind.TYPE
    # In "North St" and "The Crescent" such a word is the name itself.
    for kind in Kind.DIRECTION, Kind.TYPE, Kind.ARTICLE:
        if Kind.NAME not in kinds and kind in kinds:
            at = kinds.index(kind)
            # "E Street" is not East Street.
            kinds[at], meanings[at] = Kind.NAME, texts[at] if len(texts[at]) == 1 else meanings[at]
    return list(map(Word, texts, meanings, kinds))


def _meanings(folded: list[str], vocabulary: Vocabulary) -> tuple[list[str], list[str]]:
    """The words, split and joined as their meanings need, and those meanings."""
    texts: list[str] = []
    meanings: list[str] = []
    for position, text in enumerate(folded):
        meaning = vocabulary.meanings.get(text)
        if texts and (whole := _with_previous(texts[-1], meanings[-1], text, meaning, vocabulary)):
            texts[-1], meanings[-1] = texts[-1] + text, whole
        elif text in vocabulary.routes and "".join(folded[position + 1 : position + 2]).isdigit():
            texts.append(text)
            meanings.append(vocabulary.routes[text])
        elif text in vocabulary.titles and _is_title(folded, position, vocabulary):
            texts.append(text)
            meanings.append(vocabulary.titles[text])
        elif not meaning and (compound := vocabulary.compound.fullmatch(text)):
            texts += compound.groups()
            meanings += _plain(compound[1], vocabulary), vocabulary.meanings[compound[2]]
        else:
            texts.append(text)
            meanings.append(meaning or vocabulary.meanings.get(plain := _plain(text, vocabulary), plain))
    return texts, meanings


def _with_previous(previous: str, meant: str, text: str, meaning: str | None, vocabulary: Vocabulary) -> str | None:
    """The meaning of two words that are one, such as "north west" or "twenty first"."""
    if meant in _TENS and previous != meant and meaning and len(meaning) == 1 and meaning.isdigit():
        return meant[0] + meaning
    return vocabulary.pairs.get((previous, text))


def _is_title(folded: list[str], position: int, vocabulary: Vocabulary) -> bool:
    """A title stands before a name. The same letters are a type if they follow a name that has no other."""
    near = folded[max(0, position - _WORDS_AROUND_TITLE) : position], folded[position : position + _WORDS_AROUND_TITLE]
    before, (own, *after) = ([vocabulary.meanings.get(text, text) for text in side] for side in near)
    if not after or own not in vocabulary.types:
        return bool(after)
    if not before:
        return own not in vocabulary.leading_types
    if after[0] in vocabulary.directions or after[0].isdigit():
        return False
    return vocabulary.directions.issuperset(before) or not vocabulary.types.isdisjoint(before + after)


def _plain(text: str, vocabulary: Vocabulary) -> str:
    """Folding makes "Müller" "muller", so "Mueller" must lose its "e" too."""
    for digraph in vocabulary.digraphs:
        text = text.replace(digraph, digraph[0])
    return text
