"""Writes the part of an address before the place: venue, unit, number and street, or a box, or a corner."""

from random import Random

from train.corpus.grammar import Grammar, Scope
from train.corpus.layout import spaced
from train.corpus.locales import is_written_in, number_comes_first
from train.corpus.records import Address, Parts, Piece
from train.corpus.spellings import ends_in_road_word, find_affixes, respell, street_pieces
from train.corpus.vocabulary import Vocabulary

_NO_NUMBER_SHARE = 0.08
_OTHER_NUMBER_SIDE_SHARE = {"en": 0.04, "fr": 0.14}
_USUAL_OTHER_SIDE_SHARE = 0.13
_COMMA_AT_NUMBER_SHARE = {"es": 0.2, "pt": 0.35, "it": 0.2, "ru": 0.35, "uk": 0.35, "ca": 0.4, "fr": 0.1}
_USUAL_COMMA_SHARE = 0.02
_UNIT_SHARE = {"en": 0.17, "fr": 0.08, "es": 0.12, "pt": 0.12, "ru": 0.12}
_USUAL_UNIT_SHARE = 0.05
_BARE_UNIT_SHARE = 0.22
_STRAY_UNIT_SHARE = 0.008
_UNIT_FIRST_SHARE = {"GB": 0.65, "IE": 0.65, "AU": 0.7, "NZ": 0.7, "FR": 0.5, "IN": 0.7, "ZA": 0.6, "CA": 0.25}
_USUAL_UNIT_FIRST_SHARE = 0.08
_UNIT_JOINED_TO_NUMBER = {"AU": "/", "NZ": "/", "CA": "-"}
_VENUE_SHARE = 0.05
_OWN_VENUE_SHARE = 0.12
_RESPELT_SHARE = 0.4
_NO_STREET_TYPE_SHARE = 0.03
_HIGHWAY_CORNER_SHARE = 0.15
_BOX_WITH_STREET_SHARE = 0.25
_BOX_WITH_UNIT_SHARE = 0.06


class StreetLineWriter:
    def __init__(self, vocabulary: Vocabulary, grammar: Grammar, random: Random) -> None:
        self._vocabulary = vocabulary
        self._grammar = grammar
        self._random = random

    def write(self, form: str, address: Address, scope: Scope) -> tuple[str, Parts]:
        """An order, as `layout` reads it, and the parts that it names."""
        chance = self._random.random
        parts: Parts = {}
        order = ""
        if form == "corner":
            order, parts["corner"] = "corner", self._corner(address, scope)
        elif form == "street" or (form == "box" and chance() < _BOX_WITH_STREET_SHARE):
            order = self._numbered_street(address, scope, parts)
        if form == "box":
            parts["box"] = [("po_box", address.po_box or self._grammar.phrase("box", scope))]
            if not order and scope.language == "en" and chance() < _BOX_WITH_UNIT_SHARE:
                order, parts["unit"] = "unit", [("unit", self._grammar.phrase("box_unit", scope))]
            order = self._random.choice((f"box , {order}", f"{order} , box", f"{order} _ box"))
        if form == "venue" or chance() < (_OWN_VENUE_SHARE if address.venue or form == "box" else _VENUE_SHARE):
            parts["venue"] = [("venue", address.venue or self._venue(scope))]
            if order.startswith("unit") and chance() < 0.6:
                order = order.replace("unit", "unit ~ venue")
            else:
                order = f"venue , {order}" if chance() < 0.88 else f"{order} , venue"
        return order, parts

    def _numbered_street(self, address: Address, scope: Scope, parts: Parts) -> str:
        chance, language = self._random.random, scope.language
        street = spaced(self._street(address.street, address.affixes, scope))
        number_first = number_comes_first(*scope)
        number_first ^= chance() < _OTHER_NUMBER_SIDE_SHARE.get(language, _USUAL_OTHER_SIDE_SHARE)
        no_number_share = _NO_NUMBER_SHARE * (2 if address.street[-1].isdigit() else 1)
        number: list[Piece] = [("house_number", address.number)] if chance() > no_number_share else []
        comma = chance() < _COMMA_AT_NUMBER_SHARE.get(language, _USUAL_COMMA_SHARE)
        joint: list[Piece] = [(None, ", " if comma else " ")] if number else []
        line = parts["street"] = number + joint + street if number_first else street + joint + number

        if number and chance() < _STRAY_UNIT_SHARE:  # an export's column for the flat, out of place
            parts["stray_unit"] = [("unit", self._grammar.phrase("stray_unit", scope))]
            return "street"
        if not (address.unit or chance() < _UNIT_SHARE.get(language, _USUAL_UNIT_SHARE)):
            return "street"
        bare_share = _BARE_UNIT_SHARE * (
            2 if scope.country in _UNIT_JOINED_TO_NUMBER else 1 if language == "en" else 0.3
        )
        if number and address.number.isdigit() and chance() < bare_share:
            unit: Piece = ("unit", self._grammar.phrase("bare_unit", scope))
            if number_first and scope.country in _UNIT_JOINED_TO_NUMBER and chance() < 0.7:
                line[:0] = [unit, (None, _UNIT_JOINED_TO_NUMBER[scope.country])]
            elif ends_in_road_word(address.street):  # "County Road 12" is a street
                pass
            elif number_first or len(unit[1]) > 1 or unit[1].isdigit():  # a lone letter belongs to the number
                line += [(None, " "), unit]
            return "street"
        names_itself = " " in address.unit or "#" in address.unit
        parts["unit"] = [("unit", address.unit if names_itself else self._grammar.phrase("unit", scope))]
        if chance() < _UNIT_FIRST_SHARE.get(scope.country, _USUAL_UNIT_FIRST_SHARE):
            return "unit , street"
        return "street _ unit" if chance() < 0.5 else "street , unit"

    def _street(self, street: str, affixes: tuple[str, str] | None, scope: Scope) -> list[Piece]:
        chance = self._random.random
        pieces = street_pieces(street, affixes or find_affixes(street, scope.language))
        if pieces[-1][0] == "street_suffix" and chance() < _NO_STREET_TYPE_SHARE:
            pieces.pop()
        if chance() < _RESPELT_SHARE:
            pieces = [(tag, respell(text, tag, scope.language, self._random)) for tag, text in pieces]
        return pieces

    def _corner(self, address: Address, scope: Scope) -> list[Piece]:
        other = self._vocabulary.from_stock("street", scope.country)
        if not is_written_in(other, scope.language) or self._random.random() < 0.3:
            other = self._grammar.phrase("street", scope)
        own = address.street
        if scope.country == "US" and self._random.random() < _HIGHWAY_CORNER_SHARE:
            own, other = (
                self._grammar.phrase("highway", scope),
                self._random.choice((other, self._grammar.phrase("crossing", scope))),
            )
        first, second = (" ".join(text for _, text in self._street(street, None, scope)) for street in (own, other))
        return [
            (None, self._grammar.phrase("corner_of", scope)),
            ("intersection_a", first),
            (None, self._grammar.phrase("corner_joint", scope)),
            ("intersection_b", second),
        ]

    def _venue(self, scope: Scope) -> str:
        stocked = self._vocabulary.from_stock("venue", scope.country) if self._random.random() < 0.5 else ""
        return stocked or self._grammar.phrase("venue", scope)
