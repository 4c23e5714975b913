"""Folds case, accents, width and digit scripts away, so that spellings of one word compare equal."""

import re
import unicodedata

from model_store.text.memo import Memo
from model_store.text.words import is_mark, split_words

# Bundles and gazetteers store folded keys. Raise this whenever folding or word splitting changes.
FOLDING_VERSION = 1

# Accents, Hebrew and Arabic vowel points, and invisible characters. Other marks (Devanagari, Thai, kana) spell words.
_DROPPED = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\u00ad\u200c\u200d\ufe00-\ufe0f\u02bb\u02bc]")
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ə": "e", "æ": "ae", "œ": "oe", "þ": "th", "ヶ": "ケ"}
)


def fold(word: str) -> str:
    """One word in its plain form: "Straße" is "strasse", "Łódź" is "lodz" and "１２" is "12"."""
    return word.lower() if word.isascii() else _folded[word]


def _fold_unicode(word: str) -> str:
    if word.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in word)
    plain = _DROPPED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", plain).translate(_UNDECOMPOSED)


_folded = Memo(_fold_unicode)


def fold_words(text: str) -> list[str]:
    """The folded words of a text, without its punctuation."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [fold(word) for word in split_words(text) if not is_mark(word)]
