"""Finds a table's header below any title, and the columns whose names say that they hold an address."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from model_store.text.folding import fold_words

MOST_TOP_ROWS = 30

# Folded and without spaces. Of two columns with one role, the one whose name comes first here is taken.
_NAMES = {
    "address": """fulladdress address streetaddress address1 addressline1 addr addr1 adresse adresse1 anschrift adres
        adress direccion domicilio indirizzo endereco morada адрес 住所 地址 주소""",
    "second_line": "address2 addressline2 addr2 street2 adresse2",
    "third_line": "address3 addressline3 addr3 adresse3",
    "street": "street street1 streetname strasse rue voie nomvoie calle via rua straat ulica улица",
    "house_number": "housenumber houseno streetnumber hausnummer hausnr huisnummer",
    "unit": "unit apartment apt suite",
    "locality": """city town towncity citytown posttown locality municipality suburb ort stadt wohnort ville commune
        nomcommune ciudad localidad municipio citta comune cidade plaats woonplaats город""",
    "region": "state province stateprovince region bundesland provincia estado",
    "postcode": "postcode postalcode zip zipcode zip5 plz postleitzahl codepostal codigopostal cep",
    "country_name": "country countrycode countryname land pays pais paese",
    # These say so only in company, or for want of any other.
    "number": "number no nr numero",
    "line": "line",
    "text": "location text query q",
}
ROLES = {role: names.split() for role, names in _NAMES.items()}

_KNOWN = frozenset(name for names in ROLES.values() for name in names)
_NOT_POSTAL = frozenset({"email", "mail", "ip", "mac", "web", "website", "wallet"})


class Header(NamedTuple):
    """The greater is the likelier."""

    known_names: int
    rows_as_wide: int
    filled_cells: int
    position: int


def name_key(name: str) -> str:
    """Equal for "Post Code", "post_code" and "POSTCODE"."""
    return "".join(fold_words(name)) or name.strip()


def address_prefix(name: str) -> str | None:
    """The "billing" of "Billing Address", or None for a name that is not that of someone's postal address."""
    words = fold_words(name)
    for end in range(1, len(words)):
        if "".join(words[end:]) in ROLES["address"] and _NOT_POSTAL.isdisjoint(words):
            return "".join(words[:end])
    return None


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The row with most of the wanted names, or with none wanted, most of the obvious ones. None if all are empty."""
    keys = frozenset(name_key(name) for name in wanted if not name.isdecimal())
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    headers: list[Header] = []
    for position, row in enumerate(rows):
        # A cell that says "Town" is no header if the rows above it are as full as its own.
        is_below_titles = max(filled[:position], default=0) < max(filled[position], 2)
        if filled[position] and (keys or is_below_titles):
            known = len(keys.intersection(map(name_key, row))) if keys else sum(map(_is_obvious, row))
            is_first_known = known and not any(header.known_names for header in headers)
            is_rival = (known or is_below_titles) and not looks_like_address(row)
            if not headers or is_first_known or is_rival:
                headers.append(Header(known, widths[len(row)], filled[position], position))
    return max(headers, key=lambda header: header[:-1], default=None)


def _is_obvious(name: str) -> bool:
    return name_key(name) in _KNOWN or address_prefix(name) is not None


def looks_like_address(row: Sequence[str]) -> bool:
    """People put a space after the commas of an address, and programs put none after those of a header."""
    return any(cell[:1].isdigit() or cell[:1].isspace() for cell in row)
