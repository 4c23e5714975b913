"""What a column's name says that it holds."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from model_store.text.folding import fold_words

# Folded and without spaces. Of two columns with one role, the one whose name comes first here is taken.
_NAMES = {
    "address": """fulladdress address streetaddress address1 addressline1 streetaddress1 streetaddressline1 addressline
        addr addr1 addrline1 line1 postaladdress formattedaddress adresse adresse1 adresseligne1 adressepostale
        anschrift adresszeile1 adres adres1 adresregel1 adress direccion direccion1 domicilio indirizzo indirizzo1
        endereco morada адрес 住所 地址 주소""",
    "second_line": """address2 addressline2 streetaddress2 streetaddressline2 addr2 addrline2 line2 street2 streetline2
        adresse2 adresseligne2 complementdadresse complementadresse adresszeile2 adresszusatz strasse2 adres2
        adresregel2 direccion2 indirizzo2""",
    "third_line": "address3 addressline3 streetaddress3 addr3 addrline3 line3 street3 streetline3 adresse3 strasse3",
    "last_line": "citystatezip citystate plzort plzundort cpville codepostalville postcodeplaats",
    "street": """street street1 streetline1 streetname streetandnumber strasse strassenr strassehausnummer strassehausnr
        strasseundhausnummer rue voie nomvoie calle via rua straat straatnaam straatenhuisnummer ulica улица""",
    "house_number": "housenumber houseno streetnumber streetno hausnummer hausnr huisnummer huisnr civico numerocivico",
    "unit": "unit apartment apt suite",
    "locality": """city town cityname posttown locality municipality suburb ort stadt wohnort ville commune nomcommune
        localite ciudad localidad poblacion municipio citta comune localita cidade plaats woonplaats plaatsnaam stad
        город""",
    "region": """state province statename provincename statecode provincecode stateabbr stateprov region regioncode
        bundesland kanton provincia provincie regione estado""",
    "county": "county countyname",
    "postcode": "postcode postalcode zip zipcode zip5 postal eircode plz postleitzahl codepostal codigopostal cep",
    "country_name": """country countrycode countryname countryregion countryorregion countryiso land landregion
        landercode landcode pays paysregion codepays pais paisregion paese nazione""",
    # These say so only in company, or for want of any other.
    "short_region": "st prov",
    "short_postcode": "cp cap",
    "number": "number no nr numero nummer",
    "line": "line",
    "text": "location text query q",
}
_ROLES = {role: names.split() for role, names in _NAMES.items()}
# As in "State/Province" and "Zip or Postal Code".
_ALTERNATIVES = {
    "locality": "city town suburb",
    "region": "state province region county territory",
    "postcode": "zip zipcode postal postcode postalcode",
    "unit": "unit apartment apt suite",
}
for _role, _names in _ALTERNATIVES.items():
    _ROLES[_role] += [joint.join(pair) for pair in permutations(_names.split(), 2) for joint in ("", "or")]
_MEANINGS = {key: (role, rank) for role, keys in _ROLES.items() for rank, key in enumerate(keys)}

SHORT_ROLES = {"short_region": "region", "short_postcode": "postcode"}
VAGUE_ROLES = frozenset({*SHORT_ROLES, "number", "line", "text"})

_USUAL_OWNERS = re.compile(
    "billing|shipping|mailing|delivery|home|business|work|other|geschaftlich|privat|rechnungs?|liefer(?:ung)?"
    "|facturation|livraison|facturacion|envio|factuur|bezorg|fatturazione|spedizione"
)
_LINKING_WORDS = frozenset({"address", "addr", "de", "di"})
_NOT_POSTAL = frozenset({"email", "mail", "ip", "mac", "web", "website", "wallet"})
_OTHER_PARTS = frozenset({"pobox", "postfach", "postbus", "district", "ortsteil", "departement", "toevoeging"})
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_SEPARATOR = re.compile("[,;\t|]")
_LONGEST_NAME = 80


class Meaning(NamedTuple):
    owner: str
    """The "billing" of "Billing City", or empty."""
    role: str
    rank: int


def name_key(name: str) -> str:
    """Equal for "Post Code", "post_code" and "POSTCODE"."""
    return "".join(fold_words(name)) or name.strip()


def meanings(names: Sequence[str]) -> dict[int, Meaning]:
    """By position. "Downing Street" is no header, so an unusual owner needs an address, or a street and a place."""
    found = {index: meaning for index, name in enumerate(names) if (meaning := _meaning(name))}
    roles: dict[str, set[str]] = {}
    for owner, role, _ in found.values():
        roles.setdefault(owner, set()).add(role)
    return {index: meaning for index, meaning in found.items() if _is_owner(meaning.owner, roles[meaning.owner])}


def suggests_address(name: str) -> bool:
    """Looser than `meanings`: enough to tell the user of the column, but not to read it."""
    words = _words(name)
    meaning = _meaning(name)
    keys = {*words, "".join(words[-2:])}
    roles = {_MEANINGS[key][0] for key in keys & _MEANINGS.keys()} - {"unit"}
    if meaning and (meaning.role != "unit" or not meaning.owner):
        roles.add(meaning.role)
    return _NOT_POSTAL.isdisjoint(words) and bool(roles - VAGUE_ROLES or keys & _OTHER_PARTS)


def _is_owner(owner: str, roles: set[str]) -> bool:
    has_street_and_place = "street" in roles and not roles.isdisjoint(("locality", "postcode"))
    return not owner or "address" in roles or has_street_and_place or bool(_USUAL_OWNERS.fullmatch(owner))


def _words(name: str) -> list[str]:
    return fold_words(_CAMEL_HUMP.sub(" ", name)) if len(name) <= _LONGEST_NAME else []


def _meaning(name: str) -> Meaning | None:
    words = _words(name)
    if (key := "".join(words)) in _MEANINGS:
        return Meaning("", *_MEANINGS[key])
    # With a separator in it, it is a title, or a whole header that was split at the wrong one.
    if not words or words[0].isdigit() or _SEPARATOR.search(name) or not _NOT_POSTAL.isdisjoint(words):
        return None
    splits = [(words[:end], words[end:]) for end in range(1, len(words))]
    if usual := _USUAL_OWNERS.match(key):
        splits.insert(0, ([usual[0]], [key[usual.end() :]]))
    if _USUAL_OWNERS.fullmatch(words[-1]):
        splits += [(words[-1:], words[:-1]), (words[-1:], [word for word in words[:-1] if word not in _LINKING_WORDS])]
    for owner, rest in splits:
        role, rank = _MEANINGS.get("".join(rest), ("", 0))
        if role and role not in ("line", "text"):
            return Meaning("".join(word for word in owner if word not in _LINKING_WORDS), role, rank)
    return None
