"""Splits text into words: the units that the tagger labels and that a span never cuts."""

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
# Soft hyphens and zero-width joiners sit inside a word.
_LETTER_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c\u200d]*"
_UNSPACED_CHARACTER = rf"[{_UNSPACED}&&[\p{{L}}\p{{Nl}}]][\p{{M}}ﾞﾟ]*"
# Punctuation that can open or close a span ("#7", "St.", "(Oder)") is a word, so that the tagger decides.
_MARK = r"""[#&()@"°№〒½¼¾（）]|\.(?!\p{L})|(?<!\p{L})['’](?=\p{L})|(?<=\p{L})['’](?!\p{L})"""

_WORD = regex.compile(rf"(\d+|{_LETTER_RUN}|{_UNSPACED_CHARACTER}|{_MARK})", regex.VERSION1)


def split_with_gaps(text: str) -> list[str]:
    """Gap, word, gap, … word, gap. Gaps may be empty, and the parts join back into `text`."""
    return _WORD.split(text)


def split_words(text: str) -> list[str]:
    """Runs of digits, runs of letters, single characters of unspaced scripts, and marks."""
    return _WORD.findall(text)


def is_mark(word: str) -> bool:
    """Whether a word is punctuation rather than letters or digits."""
    return not word[0].isalnum()
