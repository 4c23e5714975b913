"""The postcode anchor: codes found in the raw text, apart from the parser, and how far to trust each."""

import re
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from model_store.text.postcodes import PostcodeMention, find_postcodes, postcode_key
from resolver.geometry import km_between
from resolver.phrases import PLACE_ROLES
from resolver.query import Query
from resolver.store.gazetteer import Gazetteer, PostalArea
from resolver.territories import SOVEREIGNS

MAX_MENTIONS = 8
_REPEAT_KM = 50

# Trust in a mention, by what the parser made of its characters.
_TAGGED = 1.0
_PART_OF_TAGGED = 0.7
_UNTAGGED = 0.75
_SURE_OF_OTHER_TAG = 0.9
# Three digits are far more often something else.
_SHORTEST_UNTAGGED_NUMBER = 4
# What is left of the trust when the text spaces a code otherwise than its country does.
_SEPARATOR_DROPPED = 0.8
_SEPARATOR_ADDED = 0.6
# And when a spreadsheet must have dropped its leading zeros, or its prefix is another country's.
_ZEROS_DROPPED = 0.7
_SURE_OF_COUNTRY = 0.99
_OTHER_PREFIX = 0.4
_MOST_ZEROS_DROPPED = {3: 2, 4: 1, 5: 1, 6: 1, 7: 1}

# Without its hyphen a prefix could be a state's code, or the end of "Avenue F".
_PREFIX = re.compile(r"\b([A-Z]{1,3}) ?- ?$|(?:^|, ?)([A-Z]) ?$", re.IGNORECASE)
_LONGEST_PREFIX = len("FIN - ")
# Prefixes are ISO codes, or else these older ones from number plates.
_PLATE_CODES = {
    "A": "AT", "B": "BE", "D": "DE", "E": "ES", "F": "FR", "FIN": "FI", "FL": "LI", "H": "HU", "I": "IT", "L": "LU",
    "N": "NO", "P": "PT", "S": "SE", "SLO": "SI",
}  # fmt: skip


class Anchor(NamedTuple):
    """One country's reading of a code in the text. `posterior` is 1/k among the k countries that fit as well.

    Among those k are `unplaced`, the countries that have the code but no point for it.
    """

    area: PostalArea
    trust: float
    posterior: float
    is_partial: bool
    is_doubtful: bool
    unplaced: tuple[str, ...] = ()


def find_anchors(queries: Sequence[Query], gazetteer: Gazetteer) -> list[list[Anchor]]:
    """For each query, the best reading of each postal area that its text may name."""
    mentions = list(map(_trusted_mentions, queries))
    gazetteer.fetch_postcodes([mention.key for own in mentions for _, mention in own])
    return [_anchors(query, own, gazetteer) for query, own in zip(queries, mentions, strict=True)]


def _trusted_mentions(query: Query) -> list[tuple[float, PostcodeMention]]:
    trusted = [(trust, mention) for mention in find_postcodes(query.text) if (trust := _trust(mention, query))]
    trusted.sort(key=itemgetter(0), reverse=True)
    return trusted[:MAX_MENTIONS]


def _anchors(query: Query, mentions: list[tuple[float, PostcodeMention]], gazetteer: Gazetteer) -> list[Anchor]:
    anchors: dict[tuple[str, str], Anchor] = {}
    for trust, mention in mentions:
        areas, unplaced = gazetteer.postcode(mention.key)
        is_partial, is_doubtful = mention.is_partial, trust < _TAGGED
        unplaced = () if is_partial else unplaced
        if not (fitting := _fitting_areas(areas, mention, trust, query, gazetteer)):
            continue
        fits = [fit for _, fit in fitting]
        best_fit = max(fits)
        among_best, among_all = 1 / (fits.count(best_fit) + len(unplaced)), 1 / (len(fits) + len(unplaced))
        for area, fit in fitting:
            if area[:2] not in anchors:
                posterior = among_best if fit == best_fit else among_all
                anchors[area[:2]] = Anchor._make((area, trust * fit, posterior, is_partial, is_doubtful, unplaced))
    return list(anchors.values())


def _fitting_areas(
    areas: Sequence[PostalArea], mention: PostcodeMention, trust: float, query: Query, gazetteer: Gazetteer
) -> list[tuple[PostalArea, float]]:
    """The areas that a mention may name, each with how well the text's spelling fits it."""
    text, written, countries = query.text, query.text[mention.start : mention.end], mention.countries
    fitting = [
        (area, 1.0 if written == area.code else _spelling_fit(written, area))
        for area in _without_repeats(areas, query)
        if countries is None or area.country in countries
    ]
    is_number = trust == _TAGGED and written.isdigit() and written[0] != "0" and countries is None
    if is_number and not any(query.parsed_countries.get(area.country, 0) > _SURE_OF_COUNTRY for area in areas):
        for zeros in range(1, _MOST_ZEROS_DROPPED.get(len(written), 0) + 1):
            fitting += [(area, _ZEROS_DROPPED) for area in gazetteer.postal_areas("0" * zeros + mention.key)]
    if fitting and (prefix := _PREFIX.search(text, max(0, mention.start - _LONGEST_PREFIX), mention.start)):
        letters = (prefix[1] or prefix[2]).upper()
        country = _PLATE_CODES.get(letters, letters)
        if any(area.country == country for area, _ in fitting):
            return [(area, 1.0 if area.country == country else _OTHER_PREFIX) for area, _ in fitting]
    return fitting


def _without_repeats(areas: Sequence[PostalArea], query: Query) -> Sequence[PostalArea]:
    """GeoNames lists Jersey's codes under Jersey and again under Britain."""
    for own in areas:
        if own.country in SOVEREIGNS and (not query.countries or own.country in query.countries):
            areas = [a for a in areas if a.country != SOVEREIGNS[own.country] or km_between(own, a) >= _REPEAT_KM]
    return areas


def _trust(mention: PostcodeMention, query: Query) -> float:
    written = query.text[mention.start : mention.end]
    if written == query.text.strip() and not query.is_structured:
        return _TAGGED
    for span in query.spans:
        if span.start == mention.start and span.end == mention.end and span.tag == "postcode":
            return _TAGGED
    touched = [span for span in query.spans if span.start < mention.end and mention.start < span.end]
    if len(touched) == 1 and touched[0].tag == "postcode":
        span = touched[0]
        # A spreadsheet may have made a number of it.
        is_whole = postcode_key(span.text.removesuffix(".0")) == postcode_key(written)
        return _TAGGED if is_whole else _PART_OF_TAGGED
    if query.is_structured or (mention.key.isdigit() and len(mention.key) < _SHORTEST_UNTAGGED_NUMBER):
        return 0.0
    # Half of all house numbers are a postcode somewhere, so the parser's word counts.
    sure = [span for span in touched if span.tag != "postcode" and span.confidence >= _SURE_OF_OTHER_TAG]
    return 0.0 if any(_is_believable(span.tag, mention, query) for span in sure) else _UNTAGGED


def _is_believable(tag: str, mention: PostcodeMention, query: Query) -> bool:
    """Little else looks like "SW1A 2AA", places have no such numbers, and no address has two house numbers."""
    if "postcode" in query.tags:
        return True
    if tag in PLACE_ROLES or (mention.is_partial and not mention.key.isdigit()):
        return False
    return tag != "house_number" or query.tags.count(tag) == 1


def _spelling_fit(written: str, area: PostalArea) -> float:
    """Spacing tells countries apart: "75-001" is Polish, and "75001" is less likely to be."""
    if not area.key.isdigit() or not written[-1].isdigit() or len(written) > len(area.key) + len(" - "):
        return 1.0
    typed, usual = _separator(written), _separator(area.code[: len(area.key) + 1]) if area.code[0].isdigit() else None
    if typed == usual:
        return 1.0
    return _SEPARATOR_DROPPED if typed is None or (usual and typed[0] == usual[0]) else _SEPARATOR_ADDED


def _separator(code: str) -> tuple[int, bool] | None:
    """Where a number is first broken, and whether by a space."""
    code = code.rstrip()
    if code.isdigit():
        return None
    return next((index, character.isspace()) for index, character in enumerate(code) if not character.isdigit())
