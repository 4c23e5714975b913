"""What folding hides from the tagger: the look of a word, and the punctuation between two words."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import inner
from model_store.text.words import is_mark

_LONGEST_NUMBER = 11
_LONGEST_WORD = 6

# A word's look. Each has a run of shape ids, one for each length.
_LOOKS = range(0, 7 * _LONGEST_NUMBER, _LONGEST_NUMBER)
_MARK, _LOWER, _UPPER, _TITLE, _OTHER_LETTERS, _NUMBER, _ZERO_LED_NUMBER = _LOOKS
SHAPE_COUNT = _LOOKS.stop
FIRST_LETTER_SHAPE = _LOWER
FIRST_NUMBER_SHAPE = _NUMBER

_DECIMAL, _ZERO, _ALPHANUMERIC, _SMALL, _CAPITAL, _DIGRAPH = (1 << bit for bit in range(6))


def character_look(character: str) -> int:
    """A bit for each thing about a character that bears on its word's shape."""
    facts = {
        _DECIMAL: character.isdecimal(),
        _ZERO: character.isdecimal() and not int(character),
        _ALPHANUMERIC: not is_mark(character),
        _SMALL: character.islower(),
        _CAPITAL: character.isupper(),
        _DIGRAPH: character.istitle() and not character.isupper(),
    }
    return sum(bit for bit, holds in facts.items() if holds)


@inner
def word_shape(looks: NDArray) -> int:
    """An id for a word's case or kind, and its length, from its characters' looks. Marks come first, numbers last."""
    first = some = every = looks[0]
    for look in looks:
        some, every = some | look, every & look
    if every & _DECIMAL:
        return (_ZERO_LED_NUMBER if first & _ZERO else _NUMBER) + min(len(looks), _LONGEST_NUMBER) - 1
    cases = some & (_SMALL | _CAPITAL | _DIGRAPH)
    if not first & _ALPHANUMERIC:
        kind = _MARK
    elif cases == _SMALL:
        kind = _LOWER
    elif cases == _CAPITAL:
        kind = _UPPER
    else:
        kind = _TITLE if first & _CAPITAL else _OTHER_LETTERS
    return kind + min(len(looks), _LONGEST_WORD) - 1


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
# A gap's marks are those of its characters together: a bit for each rule, and these.
_WHITE, _VISIBLE, _INVISIBLE = (1 << len(_GAP_RULES) + bit for bit in range(3))


def gap_marks(character: str) -> int:
    marks = _WHITE if character.isspace() else _VISIBLE if character.isprintable() else _INVISIBLE
    return marks + sum(1 << bit for bit, (characters, _, _) in enumerate(_GAP_RULES) if character in characters)


def _gap_kind(marks: int) -> Gap:
    for bit, (_, tight, spaced) in enumerate(_GAP_RULES):
        if marks & 1 << bit:
            return spaced if marks & _WHITE else tight
    # Control and zero-width characters cannot be seen, so they count as space.
    return Gap.OTHER if marks & _VISIBLE else Gap.SPACE if marks else Gap.NONE


GAP_OF_MARKS = np.array([_gap_kind(marks) for marks in range(2 * _INVISIBLE)], np.uint8)
