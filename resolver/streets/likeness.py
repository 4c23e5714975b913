"""Says whether an asked name may mean a known street, and how much doubt that leaves."""

import re

from rapidfuzz.distance import OSA, LCSseq, Prefix

from resolver.street_names import Kind, StreetName, Word
from resolver.street_vocabulary import Vocabulary

# Costs add up. One of `TYPO` or more is a guess.
_ARTICLE = 0.1
_RESPELT = 0.2
_REORDERED = 0.3
_ABBREVIATED = 0.5
_LEFT_OUT = {Kind.TYPE: 0.6, Kind.DIRECTION: 0.8}
_ADDED = {Kind.TYPE: 0.9, Kind.DIRECTION: 0.9}
TYPO = 1.0
_SHORTENED_NAME = 1.1
_HIGHEST_COST = 2.3

_SHORTEST_SMALL_WORD = 2
_SHORTEST_FOR_ONE_EDIT = 3
_SHORTEST_FOR_TWO_EDITS = 9
_LONGEST_INITIALS = 3
_LEAST_LETTERS_SAVED = 2
_CONSONANTS = re.compile("[b-df-hj-np-tv-z]+")


def spelling_cost(asked: StreetName, known: StreetName, vocabulary: Vocabulary) -> float | None:
    """0 for the same name, and None for another street's: one with another type, direction or number, for a start."""
    if not asked.words:
        return None
    if asked.identity == known.identity:
        return 0.0
    if asked.key == known.key:
        return _ARTICLE
    # "North Avenue" is not "Avenue N".
    if 1 in (len(asked.core), len(known.core)) and asked.words[0].kind is not known.words[0].kind:
        return None
    extra, missing = _unshared(asked.words, known.words), _unshared(known.words, asked.words)
    if not extra and not missing:
        return _REORDERED
    are_runs = _is_run(extra, asked) and _is_run(missing, known)
    costs = (
        _joined_cost(extra, missing) if are_runs else None,
        _word_by_word_cost(asked, known, extra, missing, vocabulary),
    )
    return min((cost for cost in costs if cost is not None and cost <= _HIGHEST_COST), default=None)


def _unshared(words: tuple[Word, ...], others: tuple[Word, ...]) -> list[Word]:
    meanings = [word.meaning for word in others]
    unshared = []
    for word in words:
        if word.meaning in meanings:
            meanings.remove(word.meaning)
        else:
            unshared.append(word)
    return unshared


def _is_run(words: list[Word], name: StreetName) -> bool:
    return any(list(name.words[start : start + len(words)]) == words for start in range(len(name.words)))


def _joined_cost(extra: list[Word], missing: list[Word]) -> float | None:
    """For words that are cut elsewhere: "Broad Way", or "Hauptstrase", whose ending no longer shows."""
    asked, known = ("".join(word.text for word in words) for words in (extra, missing))
    if not (asked + known).isalpha():
        return None
    if asked == known:
        return _RESPELT
    if len(extra) == len(missing) or min(len(extra), len(missing)) != 1:
        return None
    if any(word.kind in (Kind.DIRECTION, Kind.ARTICLE) for word in extra) or missing[0].kind is Kind.DIRECTION:
        return None
    in_full = "".join(word.meaning for word in missing)
    return TYPO if min(OSA.distance(asked, known), OSA.distance(asked, in_full)) <= 1 else None


def _word_by_word_cost(
    asked: StreetName, known: StreetName, extra: list[Word], missing: list[Word], vocabulary: Vocabulary
) -> float | None:
    shares_a_name = any(word.kind is Kind.NAME and word.text.isalpha() and word not in missing for word in known.words)
    total, unpaired = 0.0, list(missing)
    for word in extra:
        costs = [(cost, other) for other in unpaired if (cost := _word_cost(word, other, shares_a_name, vocabulary))]
        if costs:
            cost, other = min(costs)
            unpaired.remove(other)
        elif word.kind is Kind.TYPE and known.words[0].kind is Kind.ARTICLE:
            # "Marktstraße" is not "Am Markt".
            return None
        elif (cost := _lone_cost(word, known, _ADDED)) is None:
            return None
        total += cost
    for word in unpaired:
        if (cost := _lone_cost(word, asked, _LEFT_OUT)) is None:
            return None
        total += cost
    return total


def _lone_cost(word: Word, other_name: StreetName, costs: dict[Kind, float]) -> float | None:
    """A type or direction may be on one side only if the other has none of its own."""
    if word.kind is Kind.ARTICLE:
        return _ARTICLE
    return None if other_name.has(word.kind) else costs.get(word.kind)


def _word_cost(asked: Word, known: Word, shares_a_name: bool, vocabulary: Vocabulary) -> float | None:
    listed = vocabulary.spellings.get(known.meaning, set())
    if asked.text in listed or known.text in vocabulary.spellings.get(asked.meaning, ()):
        return _RESPELT
    is_listed = asked.meaning in vocabulary.spellings
    if asked.meaning.isdigit() or asked.meaning in vocabulary.directions:
        return None
    if is_listed and listed:
        # "Mill" may be a slip for Mills, but "Lane" is none for Loop.
        are_names = asked.kind is known.kind is Kind.NAME and len(asked.text) > _SHORTEST_FOR_ONE_EDIT
        return TYPO if are_names and OSA.distance(asked.text, known.text) == 1 else None
    if asked.kind is Kind.ARTICLE and known.kind is not Kind.NAME:
        return None
    if known.meaning.isdigit():
        return _typo_cost(asked.text, listed, _SHORTEST_FOR_ONE_EDIT)
    if known.kind is not Kind.NAME and listed and _shortens(asked.text, known.meaning):
        return _ABBREVIATED
    is_small_word = known.kind is Kind.TYPE or (known.kind is Kind.ARTICLE and shares_a_name)
    spellings = listed if known.kind is Kind.TYPE else {known.text, known.meaning}
    if cost := _typo_cost(asked.text, spellings, _SHORTEST_SMALL_WORD if is_small_word else _SHORTEST_FOR_ONE_EDIT):
        return cost
    if is_listed or asked.kind is not known.kind:
        return None
    short, long = sorted((asked.text, known.meaning if listed else known.text), key=len)
    return _SHORTENED_NAME if _shortens(short, long) and _looks_shortened(short, long, shares_a_name) else None


def _looks_shortened(short: str, long: str, shares_a_name: bool) -> bool:
    """True of "Clf" and "Faubg", and of "J" beside another name. But "Elm" is not Elmwood, nor "Main" Mountain."""
    skips_to = short[Prefix.similarity(short, long) :]
    return bool(_CONSONANTS.fullmatch(skips_to)) or (shares_a_name and len(short) <= _LONGEST_INITIALS)


def _typo_cost(asked: str, spellings: set[str], shortest: int) -> float | None:
    edits = [
        distance
        for spelling in spellings
        if len(spelling) >= shortest
        and (distance := OSA.distance(asked, spelling)) <= 1 + (len(spelling) >= _SHORTEST_FOR_TWO_EDITS)
    ]
    return TYPO * max(1, min(edits)) if edits else None


def _shortens(short: str, long: str) -> bool:
    """Whether it has the other's first letter and some more in order, as "fbg" has of "faubourg"."""
    is_shorter = len(short) <= len(long) - _LEAST_LETTERS_SAVED
    return is_shorter and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)
