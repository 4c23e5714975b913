"""Splits text into words: the units that the tagger labels and that a span never cuts."""

from itertools import pairwise
from typing import Any

import regex

from model_store.text.memo import Memo

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_SPACED = rf"[\p{{L}}--{_UNSPACED}]"

# A character's kind has a bit for each of these sets that holds it.
_DIGIT, _LETTER, _SPACED_LETTER, _IN_RUN, _LONE_LETTER, _AFTER_LONE, _SIGN, _DOT, _APOSTROPHE = (
    1 << bit for bit in range(9)
)
_SETS = {
    _DIGIT: r"\d",
    _LETTER: r"\p{L}",
    _SPACED_LETTER: _SPACED,
    # Soft hyphens and zero-width joiners sit inside a word.
    _IN_RUN: rf"[{_SPACED}\p{{M}}\u00ad\u200c\u200d]",
    _LONE_LETTER: rf"[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]]",
    _AFTER_LONE: r"[\p{M}ﾞﾟ]",
    _SIGN: '[#&()@"°№〒½¼¾（）]',
    _DOT: r"\.",
    _APOSTROPHE: "['’]",
}
_PATTERNS = {bit: regex.compile(members, regex.VERSION1) for bit, members in _SETS.items()}


def character_kind(character: str) -> int:
    return sum(bit for bit, pattern in _PATTERNS.items() if pattern.match(character))


_kinds = Memo(character_kind)


def word_edges(kinds: Any) -> list[int]:
    """Start, end, start, end… of the words in a text with a space at each end, from its characters' kinds.

    This is the plain Python that numba can compile, as it does for batches.
    """
    edges = []
    end = 1
    while end < len(kinds) - 1:
        start, kind = end, kinds[end]
        end += 1
        if kind & (_DIGIT | _SPACED_LETTER | _LONE_LETTER):
            goes_on = _DIGIT if kind & _DIGIT else _IN_RUN if kind & _SPACED_LETTER else _AFTER_LONE
            while kinds[end] & goes_on:
                end += 1
        else:
            # Punctuation that can open or close a span ("#7", "St.", "(Oder)") is a word, so that the tagger decides.
            before, after = kinds[start - 1] & _LETTER, kinds[end] & _LETTER
            if not (kind & _SIGN or (kind & _DOT and not after) or (kind & _APOSTROPHE and before != after)):
                continue
        edges.append(start - 1)
        edges.append(end - 1)
    return edges


def split_with_gaps(text: str) -> list[str]:
    """Gap, word, gap, … word, gap. Gaps may be empty, and the parts join back into `text`."""
    edges = word_edges(list(map(_kinds.__getitem__, f" {text} ")))
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)])]


def split_words(text: str) -> list[str]:
    """Runs of digits, runs of letters, single characters of unspaced scripts, and marks."""
    return split_with_gaps(text)[1::2]


def is_mark(word: str) -> bool:
    """Whether a word is punctuation rather than letters or digits."""
    return not word[0].isalnum()
