"""The ranking's terms and their weights. A score is a sum of log-odds, so 1 is a factor of e."""

from collections.abc import Mapping

# A candidate's terms, by name. Most lie between 0 and 1; an absent one is 0.
Terms = dict[str, float]

WEIGHTS: Mapping[str, float] = {
    # The text names the place.
    "name": 10.0,
    "other_name": -2.0,  # by a variant rather than a usual name
    "code": -2.5,
    "words_left_over": -3.0,  # the share of its span that the name leaves out
    "not_leading": -1.0,  # the name does not open its span, where the town usually stands
    "other_tag": -3.0,  # the parser took the words for something else
    "context_only": -3.0,  # the text asks for something finer than this place
    # What people usually mean.
    "population": 0.8,  # the logarithm, counted from a town of 10,000
    "is_region": -2.0,
    "is_county": -3.5,
    # The rest of the text agrees, or does not.
    "in_region": 7.0,
    "in_county": 6.0,
    "in_country": 7.0,
    "near_named_town": 5.0,
    "town_with_region": 4.5,  # enough to outweigh a mistyped postcode
    "outside_region": -4.5,
    "outside_country": -8.0,
    "unsupported_guess": -5.5,  # a doubtful reading that nothing else in the text backs
    # The postcode anchor.
    "anchor": 10.0,  # nearness to the code's area
    "served_by_postcode": 3.0,
    "country_posterior": 2.0,  # 1/k in each of the k countries that have the code
    "town_ignored": -1.0,  # a postcode alone, though the text names a town
    # The parser's and the caller's view.
    "parsed_country": 1.0,  # the logarithm of the country's odds against the likeliest
    "country_hint": 5.0,
    "focus": 8.0,
}

# The score of "none of these", against which confidence is measured.
NO_MATCH_SCORE = 5.0


def score(terms: Terms) -> float:
    return sum([WEIGHTS[name] * value for name, value in terms.items()])
