"""Puts the parts of an address in an order and punctuates them.

An order is a string of part names and joints, from weakest to strongest: `_` a space unless every field is set apart,
`~` a comma that many leave out, `,` the end of a line, and `;` the break between the street and the place.
"""

from random import Random
from typing import TypeVar

from train.corpus.records import Piece

Item = TypeVar("Item")

_JOINTS = "_~,;"

_POSTCODE_LAST = {
    "head ; suburb , town ~ county ~ region _ postcode , country": 70,
    "head ; suburb , town , county , region ~ postcode , country": 14,
    "head ; suburb , town ~ county _ postcode ~ region , country": 4,
    "head ; town ~ suburb ~ county ~ region _ postcode , country": 2,
    "head ; suburb , town ~ county ~ region , country ~ postcode": 3,
}
_POSTCODE_FIRST = {
    "head ; suburb , postcode _ town _ cedex ~ county ~ region , country": 30,
    "head ; postcode _ suburb ~ town _ cedex ~ county ~ region , country": 55,
    "head ; postcode _ town _ cedex ~ suburb ~ county ~ region , country": 15,
}
_PLACE_FIRST = {
    "postcode _ town _ cedex ~ suburb ; head , county , region , country": 5,
    "town , postcode ; head , region , country": 4,
    "country , postcode , region , county , town , suburb ; head": 2,
    "town ~ suburb ; head , postcode , country": 1,
}
# Weights of the three families above.
_FAMILY_WEIGHTS = {False: (88, 6, 6), True: (17, 70, 13)}
_LARGEST_FIRST_COUNTRIES = {"RU", "BY", "KZ", "UA", "KG", "HU"}
_LARGEST_FIRST_WEIGHTS = (50, 20, 30)

_OWN_ORDERS = {
    "KR": "head ; region ~ town ~ suburb _ postcode , country",
    "CL": "head ; postcode _ town ~ suburb ~ county ~ region , country",
    "PK": "head ~ suburb ; town ~ county ~ region _ postcode , country",
}
_OWN_ORDER_SHARE = 0.5

# What each joint is written as.
_PUNCTUATION = {
    (" ", ", ", ", ", ", "): 300,
    (" ", " ", ", ", ", "): 130,
    (" ", " ", " ", ", "): 210,
    (" ", ", ", " ", " "): 40,
    (" ", " ", " ", " "): 200,
    (", ", ", ", ", ", ", "): 25,
    (" ", ",", ",", ","): 10,
    (",", ",", ",", ","): 6,
    (" ", ", ", "\n", "\n"): 20,
    (" ", " ", "\r\n", "\r\n"): 10,
    ("|", "|", "|", "|"): 6,
    ("\t", "\t", "\t", "\t"): 3,
    (" ", " ", "; ", "; "): 5,
    (" ", " - ", ", ", " - "): 8,
    (" ", " ", " - ", " - "): 5,
    (" ", "/", ", ", " / "): 3,
    (" - ", ", ", ", ", ", "): 3,
    ("-", ", ", ", ", ", "): 4,
}
_STRAY_JOINT_SHARE = 0.04
_STRAY_JOINTS = (" ", " ", ", ", ", ", ",", " , ", "  ", ". ", " - ")


def weighted(weights: dict[Item, int], random: Random) -> Item:
    return random.choices(list(weights), list(weights.values()))[0]


def choose_order(country: str, postcode_first: bool, random: Random) -> str:
    """Mostly the country's own order, else a foreign one."""
    if country in _OWN_ORDERS and random.random() < _OWN_ORDER_SHARE:
        return _OWN_ORDERS[country]
    weights = _LARGEST_FIRST_WEIGHTS if country in _LARGEST_FIRST_COUNTRIES else _FAMILY_WEIGHTS[postcode_first]
    return weighted(random.choices((_POSTCODE_LAST, _POSTCODE_FIRST, _PLACE_FIRST), weights)[0], random)


def has_region_before_postcode(order: str) -> bool:
    return order in _POSTCODE_LAST


def arrange(order: str, parts: dict[str, list[Piece]], random: Random) -> list[Piece]:
    """The parts that the order names. Where some are absent, the strongest of their joints stands for them."""
    punctuation = weighted(_PUNCTUATION, random)
    pieces: list[Piece] = []
    joint = 0
    for token in order.split():
        if token in _JOINTS:
            joint = max(joint, _JOINTS.index(token))
        elif parts.get(token):
            if pieces:
                stray = random.random() < _STRAY_JOINT_SHARE
                pieces.append((None, random.choice(_STRAY_JOINTS) if stray else punctuation[joint]))
            pieces += parts[token]
            joint = 0
    return pieces


def spaced(pieces: list[Piece], space: str = " ") -> list[Piece]:
    """The pieces that have text, with `space` between them."""
    return [part for piece in pieces if piece[1] for part in ((None, space), piece)][1:]
