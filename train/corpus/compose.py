"""Writes an address as labelled text: picks its form, its optional parts, their spelling and their order."""

import re
from random import Random

from train.corpus import east_asia
from train.corpus.atlas import Atlas
from train.corpus.complete import Completer
from train.corpus.grammar import Grammar, Scope
from train.corpus.layout import arrange, choose_order, has_region_before_postcode, spaced, weighted
from train.corpus.locales import is_written_in, locale_of
from train.corpus.noise import roughen
from train.corpus.records import Address, Parts, Piece, Row, join_pieces
from train.corpus.spellings import respell
from train.corpus.street_line import StreetLineWriter
from train.corpus.vocabulary import Vocabulary

_FORMS = {"street": 810, "place": 85, "box": 45, "corner": 28, "venue": 17, "no_address": 15}
# Which place parts follow a street, a box or a corner. "all" leaves each part to the country's habits.
_PLACES_AFTER_STREET = {"all": 870, "": 70, "postcode": 35, "postcode region": 10, "region": 5, "postcode country": 10}
_PLACES_ALONE = {
    "town": 22, "town region": 18, "town country": 17, "town region country": 6, "postcode": 7, "postcode town": 8,
    "postcode country": 2, "region": 2, "region country": 3, "country": 2, "all": 13,
}  # fmt: skip
_PLACE_TAGS = {
    "suburb": "dependent_locality", "town": "locality", "county": "subregion", "region": "region",
    "postcode": "postcode", "cedex": "cedex", "country": "country",
}  # fmt: skip
_POSTCODE_SHARE = 0.82
_COUNTRY_SHARE = 0.24
_REGION_IN_FOREIGN_FORM_SHARE = 0.55
_CEDEX_FIRST_SHARE = 0.08
_RESPELT_SHARE = 0.2
_LARGEST_FIRST_SHARE = {"zh": 0.85, "ko": 0.6}
_SHARES_OF_UNTAGGED = {"person": 0.02, "heading": 0.004, "phone": 0.012, "online": 0.007, "note": 0.012}
_DAMAGE_SHARE = 0.02


class Composer:
    def __init__(self, atlas: Atlas, random: Random) -> None:
        self.vocabulary = Vocabulary(atlas, random)
        self._atlas = atlas
        self._random = random
        self._grammar = Grammar(random, self.vocabulary.supply)
        self._completer = Completer(atlas, self.vocabulary, self._grammar, random)
        self._streets = StreetLineWriter(self.vocabulary, self._grammar, random)

    def compose(self, source: Address) -> tuple[Row, str]:
        """The row, and the name that decides its side of the split: its street, or else its town."""
        address, scope = self._completer.complete(source)
        form = "box" if source.po_box else weighted(_FORMS, self._random)
        if form == "no_address":
            text = self._grammar.phrase("no_address", scope if self._random.random() < 0.3 else Scope("en", "US"))
            return join_pieces(roughen([(None, text)], self._random), ""), text
        country_name = self._atlas.country_name(address.country, scope.language, self._random)
        pieces = self._largest_first(address, country_name, scope, form)
        pieces = pieces or self._smallest_first(address, country_name, scope, form)
        row = join_pieces(roughen(pieces, self._random), address.country)._replace(point=address.point)
        has_street = any(tag in ("street", "intersection_a") for tag, _ in pieces)
        return row, address.street if has_street else address.town

    def _largest_first(self, address: Address, country_name: str, scope: Scope, form: str) -> list[Piece]:
        if scope.country == "JP" and not is_written_in(address.town, "en"):
            return east_asia.japanese(address, country_name, self._grammar, self._random)
        if scope.country == "JP" and form != "place":
            return east_asia.romanised_japanese(address, country_name, self._grammar, self._random)
        if self._random.random() < _LARGEST_FIRST_SHARE.get(scope.language, 0):
            return east_asia.chinese_or_korean(address, country_name, scope, self._grammar, self._random)
        return []

    def _smallest_first(self, address: Address, country_name: str, scope: Scope, form: str) -> list[Piece]:
        random = self._random
        order = choose_order(address.country, locale_of(address.country).postcode_first, random)
        wanted = weighted(_PLACES_ALONE if form == "place" else _PLACES_AFTER_STREET, random)
        parts = self._place_parts(address, country_name, scope, "all" if form == "venue" else wanted, form)
        # A form made for American addresses asks for a state, whatever the country.
        is_foreign_form = locale_of(address.country).postcode_first and has_region_before_postcode(order)
        if wanted == "all" and is_foreign_form and address.region and random.random() < _REGION_IN_FOREIGN_FORM_SHARE:
            parts["region"] = [("region", address.region)]
        head = ""
        if form != "place":
            head, street_parts = self._streets.write(form, address, scope)
            parts |= street_parts
        elif not parts:
            parts["town"] = [("locality", address.town)]
        if "stray_unit" in parts:
            order = (
                re.sub("suburb|town", r"stray_unit _ \g<0>", order, count=1)
                if "town" in parts
                else order + " _ stray_unit"
            )
        if "cedex" in parts and "cedex" not in order:
            order = order.replace("town", "town _ cedex")
        elif "cedex" in parts and random.random() < _CEDEX_FIRST_SHARE:
            order = order.replace("town _ cedex", "cedex _ town")
        order = self._add_untagged(order.replace("head", head), parts, scope)
        return arrange(order, parts, random) or [("locality", address.town)]

    def _place_parts(self, address: Address, country_name: str, scope: Scope, wanted: str, form: str) -> Parts:
        chance, locale = self._random.random, locale_of(address.country)
        names = wanted.split()
        if wanted == "all":
            shares = {"county": locale.county_share, "region": locale.region_share}
            shares |= {"postcode": _POSTCODE_SHARE, "country": _COUNTRY_SHARE}
            names = ["suburb", "town", "cedex", *(name for name, share in shares.items() if chance() < share)]
            if scope == ("fr", "FR") and not address.cedex and chance() < (0.5 if form == "box" else 0.03):
                address.cedex = self._grammar.phrase("cedex", scope)
        parts: Parts = {}
        for name in names:
            text = country_name if name == "country" else self._place_text(name, address, scope)
            if text:
                parts[name] = [(_PLACE_TAGS[name], text)]
        # With no town beside it, "Wien" or "Québec" is the city and not the region of that name.
        is_lone_region = "region" in parts and "town" not in parts and address.country != "US"
        if is_lone_region and self._atlas.is_city(address.country, address.region):
            parts["town"] = [("locality", parts.pop("region")[0][1])]
        if "county" in parts and address.country in ("IT", "ES") and chance() < 0.4:
            parts["county"] = [(None, "("), *parts["county"], (None, ")")]
        if "postcode" in parts and chance() < (0.1 if address.country in ("BR", "MX", "IN") else 0.003):
            parts["postcode"] = spaced([(None, self._grammar.phrase("postcode_label", scope)), *parts["postcode"]])
        return parts

    def _place_text(self, name: str, address: Address, scope: Scope) -> str:
        text, chance = getattr(address, name), self._random.random
        # Some countries' districts are numbered or missing from the gazetteer, and the grammar makes them up.
        if name == "cedex" or not (text or (name == "county" and address.country in ("EG", "VN", "CY"))):
            return text
        if name == "region":
            return ".".join(text) + "." if len(text) == 2 and text.isupper() and chance() < 0.01 else text
        if name == "postcode":
            return self._postcode_text(address, scope)
        if name == "county" and re.search(r"(?i)\b(county|co)\b", text):
            return text
        text = self._grammar.phrase(f"{name}_form", scope)
        return respell(text, _PLACE_TAGS[name], scope.language, self._random) if chance() < _RESPELT_SHARE else text

    def _postcode_text(self, address: Address, scope: Scope) -> str:
        code, chance = address.postcode, self._random.random
        if code.isdigit():
            if code[0] == "0" and len(code) == 5 and chance() < 0.06:
                return code.lstrip("0")
            if address.country in ("CZ", "SK", "SE", "GR") and len(code) == 5 and chance() < 0.5:
                return f"{code[:3]} {code[3:]}"
            return self._grammar.phrase("postcode_form", scope)
        if address.country == "NL" and chance() < 0.4:
            return f"{code[:4]} {code[4:].strip()}".strip()
        if code[:-4].rstrip("- ").isalpha() and chance() < 0.6:  # a country's prefix, as in "L-1234"
            return code[-4:] if code[-4:].isdigit() else code
        return re.sub("[ -]", "", code) if chance() < (0.25 if " " in code else 0.05) else code

    def _add_untagged(self, order: str, parts: Parts, scope: Scope) -> str:
        """Adds people, contact details, notes and the debris of exports, and returns the order that holds them."""
        random = self._random
        for symbol, share in _SHARES_OF_UNTAGGED.items():
            if random.random() < share:
                text = self._grammar.phrase(symbol, scope)
                parts[symbol] = [(None, f"({text})" if symbol == "note" and random.random() < 0.3 else text)]
                leads = random.random() < (0.95 if symbol in ("person", "heading") else 0.12)
                order = f"{symbol} {'_' if symbol == 'heading' else ','} {order}" if leads else f"{order} , {symbol}"
        if random.random() < _DAMAGE_SHARE:
            damage = random.choice(("placeholder", "placeholder", "markup", "empty", "repeat"))
            lines = re.split(" [,;] ", order)
            if damage == "repeat":
                lines.append(random.choice(("town", "town ~ region _ postcode", "postcode", "country")))
            else:
                parts[damage] = [(None, "" if damage == "empty" else self._grammar.phrase(damage, scope))]
                for _ in range(random.randint(1, 2)):
                    lines.insert(random.randint(1, len(lines)), damage)
            order = " , ".join(lines)
        return order
