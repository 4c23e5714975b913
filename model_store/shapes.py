"""What folding hides from the tagger: the look of a word, and the punctuation between two words."""

from enum import IntEnum

from model_store.text.words import is_mark

_LONGEST_NUMBER = 11
_LONGEST_WORD = 6


class _Look(IntEnum):
    MARK = 0
    LOWER = 1
    UPPER = 2
    TITLE = 3
    OTHER_LETTERS = 4
    NUMBER = 5
    ZERO_LED_NUMBER = 6


SHAPE_COUNT = len(_Look) * _LONGEST_NUMBER
FIRST_LETTER_SHAPE = _Look.LOWER * _LONGEST_NUMBER
FIRST_NUMBER_SHAPE = _Look.NUMBER * _LONGEST_NUMBER


def word_shape(word: str) -> int:
    """An id for the word's case or kind, and its length. Marks come first and numbers last."""
    if word.isdecimal():
        look = _Look.NUMBER if int(word[0]) else _Look.ZERO_LED_NUMBER
        return look * _LONGEST_NUMBER + min(len(word), _LONGEST_NUMBER) - 1
    if is_mark(word):
        look = _Look.MARK
    elif word.islower():
        look = _Look.LOWER
    elif word.isupper():
        look = _Look.UPPER
    else:
        look = _Look.TITLE if word[0].isupper() else _Look.OTHER_LETTERS
    return look * _LONGEST_NUMBER + min(len(word), _LONGEST_WORD) - 1


class Gap(IntEnum):
    """Kinds of gap between words. No place name or postcode crosses one from `TIGHT_COMMA` on."""

    NONE = 0
    SPACE = 1
    HYPHEN = 2
    SPACED_HYPHEN = 3
    SLASH = 4
    SPACED_SLASH = 5
    APOSTROPHE = 6
    DOT = 7
    OTHER = 8
    TIGHT_COMMA = 9
    COMMA = 10
    COLON = 11
    BREAK = 12


# The first kind whose characters appear wins: (characters, kind without a space, kind with one).
_GAP_RULES = (
    ("\n\r\t|;；\u2028\u2029\x85", Gap.BREAK, Gap.BREAK),
    (",，、،", Gap.TIGHT_COMMA, Gap.COMMA),
    (":：", Gap.COLON, Gap.COLON),
    ("-‐‑‒–—―−－", Gap.HYPHEN, Gap.SPACED_HYPHEN),
    ("/\\／", Gap.SLASH, Gap.SPACED_SLASH),
    ("'’`´‘", Gap.APOSTROPHE, Gap.APOSTROPHE),
    (".", Gap.DOT, Gap.DOT),
)


def gap_kind(gap: str) -> int:
    if not gap:
        return Gap.NONE
    for characters, tight, spaced in _GAP_RULES:
        if any(character in gap for character in characters):
            return spaced if any(map(str.isspace, gap)) else tight
    # Control and zero-width characters cannot be seen, so they count as space.
    visible = any(character.isprintable() and not character.isspace() for character in gap)
    return Gap.OTHER if visible else Gap.SPACE
