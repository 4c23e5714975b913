"""Japanese, Chinese and Korean addresses, which run from the largest part to the smallest."""

import re
from random import Random

from train.corpus.grammar import Grammar, Scope
from train.corpus.layout import spaced
from train.corpus.records import Address, Piece

_FULL_WIDTH = str.maketrans("0123456789-", "０１２３４５６７８９－")
_CHOME = re.compile(r"[一二三四五六七八九十\d]+丁目$")


def japanese(address: Address, country_name: str, grammar: Grammar, random: Random) -> list[Piece]:
    scope = Scope("ja", "JP")
    chance = random.random
    space = "" if chance() < 0.65 else random.choice("  \u3000")
    county, town = re.fullmatch(r"(.{1,4}郡)?(.*)", address.town).groups("")  # type: ignore[union-attr]
    place: list[Piece] = [("prefecture", address.region if chance() < 0.8 else ""), ("municipality", county + town)]
    if chance() < 0.9:
        place.append(("district", _district(address, random)))
    pieces = spaced(place, space)
    if len(place) > 2 and chance() < 0.85:
        pieces += [(None, space), *_japanese_numbers(grammar, random)]
        if chance() < 0.25:
            pieces += [(None, random.choice(("", " "))), ("building_name", grammar.phrase("venue", scope))]
            if chance() < 0.6:
                pieces += [(None, space), ("unit", grammar.phrase("unit", scope))]
        elif address.venue and chance() < 0.3:
            pieces += [(None, " "), ("venue", address.venue)]
        elif chance() < 0.02:
            pieces += [(None, " "), ("po_box", grammar.phrase("box", scope))]
    if address.postcode and chance() < 0.55:
        code = address.postcode if chance() < 0.85 else address.postcode.replace("-", "")
        pieces = [(None, random.choice(("〒", "〒", "〒 ", ""))), ("postcode", code), (None, " "), *pieces]
    if chance() < 0.08:
        pieces = [("country", country_name), (None, random.choice(" 、")), *pieces]
    return [(tag, text.translate(_FULL_WIDTH)) for tag, text in pieces] if chance() < 0.15 else pieces


def romanised_japanese(address: Address, country_name: str, grammar: Grammar, random: Random) -> list[Piece]:
    chance = random.random
    block = f"{random.randint(1, 9)}{random.choice(('', '', '', '-chome', ' Chome'))}"
    numbers = spaced(
        [("block", block), ("sub_block", str(random.randint(1, 30))), ("building_number", str(random.randint(1, 30)))],
        "-",
    )
    district: list[Piece] = [("district", address.suburb or address.town)]
    municipality = re.sub(r"[ -](Shi|Ku|Gun)$", random.choice((r"-\1", r"-\1", "", " City")), address.county)
    prefecture = address.region + random.choice(("", "", "", "-ken", " Prefecture"))
    comma: Piece = (None, ", " if chance() < 0.8 else " ")
    pieces = [*numbers, (None, " "), *district] if chance() < 0.75 else [*district, (None, " "), *numbers]
    if chance() < 0.2:
        name = (
            f"{grammar.phrase('place', Scope('en', 'JP'))} {random.choice(('Building', 'Bldg.', 'Tower', 'Heights'))}"
        )
        floor = random.choice(("", f"{random.randint(1, 30)}F", f"#{random.randint(101, 909)}"))
        pieces = [*spaced([("building_name", name), ("unit", floor)]), comma, *pieces]
    pieces += [comma, ("municipality", municipality or address.town), comma, ("prefecture", prefecture)]
    if address.postcode and chance() < 0.7:
        pieces += [(None, " "), ("postcode", address.postcode)]
    return [*pieces, comma, ("country", country_name)] if chance() < 0.5 else pieces


def chinese_or_korean(
    address: Address, country_name: str, scope: Scope, grammar: Grammar, random: Random
) -> list[Piece]:
    chance = random.random
    space = " " if scope.language == "ko" or chance() < 0.45 else ""
    parts: list[Piece] = [
        ("country", country_name if chance() < 0.08 else ""),
        ("region", address.region if chance() < 0.65 else ""),
        ("locality", address.town),
        ("dependent_locality", address.suburb if chance() < 0.7 else ""),
    ]
    if chance() < 0.92:
        unit = address.unit or (grammar.phrase("unit", scope) if chance() < 0.1 else "")
        parts += [("street", address.street), ("house_number", address.number), ("unit", unit)]
        if address.venue and chance() < 0.1:
            parts.append(("venue", address.venue))
    pieces = spaced(parts, space)
    if not address.postcode or chance() < 0.6:
        return pieces
    code: Piece = ("postcode", address.postcode)
    return [code, (None, " "), *pieces] if chance() < 0.7 else [*pieces, (None, " "), code]


def _district(address: Address, random: Random) -> str:
    name = _CHOME.sub("", address.suburb)
    return f"{name[:-2]}字{name[-2:]}" if len(name) > 3 and random.random() < 0.15 else name  # a rural subdivision


def _japanese_numbers(grammar: Grammar, random: Random) -> list[Piece]:
    lot, building = str(random.randint(1, 40)), str(random.randint(1, 30))
    chome: Piece = ("block", grammar.phrase("japanese_block", Scope("ja", "JP")) + "丁目")
    dash: Piece = (None, "-")
    rural = str(random.randint(1, 3000))
    forms: list[list[Piece]] = [
        [("block", str(random.randint(1, 9))), dash, ("sub_block", lot), dash, ("building_number", building)],
        [chome, ("sub_block", lot), dash, ("building_number", building)],
        [chome, ("sub_block", lot + "番"), ("building_number", building + "号")],
        [("sub_block", rural), dash, ("building_number", building)],
        [("sub_block", rural + random.choice(("", "番地")))],
        [("sub_block", rural + "番地"), ("building_number", building)],
        [chome],
    ]
    return random.choices(forms, (6, 5, 4, 3, 2, 1, 1))[0]
