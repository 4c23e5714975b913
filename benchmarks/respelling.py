"""Writes addresses as people do. The abbreviations are libpostal's, and not the matcher's own."""

import random
import string
import tarfile
import unicodedata
from pathlib import Path

_LISTS = "street_types", "directionals", "personal_titles"
# In the lists, the rarer abbreviations come later.
_COMMONEST = 3
_COMPASS = "north", "south", "east", "west"
_SHORTEST_MISTYPED = 4


class Respeller:
    def __init__(self, dictionaries: Path, language: str, seed: int) -> None:
        self._random = random.Random(seed)
        self._short: dict[str, list[str]] = {}
        self._directions: set[str] = set()
        self._is_type_first = language == "fr"
        with tarfile.open(dictionaries) as archive:
            for name in _LISTS:
                file = archive.extractfile(f"resources/dictionaries/{language}/{name}.txt")
                assert file
                for whole, *others in (line.split("|") for line in file.read().decode().splitlines()):
                    short = [other for other in others if len(other) < len(whole) and other.isalpha()][:_COMMONEST]
                    if short and whole.isalpha():
                        self._short.setdefault(whole, short)
                        self._directions |= {whole} if name == "directionals" and whole.endswith(_COMPASS) else set()

    def abbreviated(self, street: str) -> str:
        """Every word that has an abbreviation, even "King" as "kg"."""
        return " ".join(self._random.choice(self._short.get(word, [word])) for word in street.lower().split())

    def plainly_abbreviated(self, street: str) -> str:
        """Only its type and directions, each in its first listed form. One letter must be a direction, or "r"."""
        words = street.lower().split()
        named = [index for index, word in enumerate(words) if word.isalpha() and word not in self._directions]
        type_at = named[:1] if self._is_type_first else named[-1:]
        for index, word in enumerate(words):
            forms = [form for form in self._short.get(word, ()) if len(form) > 1 or word in (*self._directions, "rue")]
            if forms and (word in self._directions or index in type_at):
                words[index] = forms[0]
        return " ".join(words).replace("straße", "str.")

    def hurried(self, address: str, street: str) -> str:
        """Abbreviated, in lower case, with no accents or commas."""
        return unaccented(address.replace(street, self.abbreviated(street))).lower().replace(",", "")


def mistyped(text: str, chance: random.Random) -> str:
    """With a letter dropped, added, changed or swapped, in any word of four letters or more if it has one."""
    words = text.split()
    long = [index for index, word in enumerate(words) if sum(map(str.isalpha, word)) >= _SHORTEST_MISTYPED]
    chosen = chance.choice(long or [max(range(len(words)), key=lambda index: len(words[index]))])
    word = words[chosen]
    at = chance.choice([index for index, letter in enumerate(word) if letter.isalpha()] or [0])
    letter = chance.choice(string.ascii_uppercase if word.isupper() else string.ascii_lowercase)
    edits = "", word[at] + letter, letter
    swapped = word[:at] + word[at : at + 2][::-1] + word[at + 2 :]
    typos = [word[:at] + edit + word[at + 1 :] for edit in edits] + [swapped]
    words[chosen] = chance.choice([typo for typo in typos if typo != word])
    return " ".join(words)


def unaccented(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
