"""Turns the records of address registers into addresses."""

import re
from collections.abc import Iterable, Iterator

from resolver.sources.address_layouts import AddressRecord
from train.adapters.lines import split_line
from train.config import Source
from train.corpus.atlas import Atlas
from train.corpus.records import Address, Rejected

_CEDEX = re.compile(r"(?i) (c[eé]dex(?: \d+)?)$")
_TOWN_PART = re.compile(r" \d+(?:er|e) Arrondissement$|[,/]? OT (.+)$")
_PLAIN_NUMBER = re.compile(r"\d[\w/ -]{0,8}")
_FLAT_AND_NUMBER = re.compile(r"\w+ ?- ?(\d+)")
_MESSY = re.compile(r"[,;|&@]|\bKM\b", re.I)
_LONGEST_NAME = 70


def register_addresses(
    records: Iterable[AddressRecord | None], country: str, source: Source, atlas: Atlas
) -> Iterator[Address | Rejected]:
    def is_county(name: str) -> bool:
        return atlas.is_only_a_county(country, name)

    for record in records:
        if record is None:
            yield Rejected("unreadable row")
            continue
        address = _address(record, country, source)
        # Lines of Japanese and Chinese registers hold no street.
        if record.line and country not in ("JP", "CN") and not split_line(record.line, address, is_county):
            yield Rejected("street line is not plain")
        elif not (address.street or address.po_box or address.town):
            yield Rejected("no street or town")
        elif _MESSY.search(address.street) or len(address.street) > _LONGEST_NAME:
            yield Rejected("street holds other parts")
        else:
            if country == "CA" and (flat := _FLAT_AND_NUMBER.fullmatch(address.number)):
                address.number = flat[1]  # the corpus writes flats this way itself, with their tag
            yield address


def _address(record: AddressRecord, country: str, source: Source) -> Address:
    address = Address(country, street=record.street, affixes=record.affixes, unit=record.unit, town=record.city)
    address.number = record.number if _PLAIN_NUMBER.fullmatch(record.number) else ""
    address.venue = record.venue if len(record.venue) <= _LONGEST_NAME and "," not in record.venue else ""
    address.postcode = record.postcode if not record.postcode[:3].isalpha() else ""
    address.point = record.point
    setattr(address, source.region, record.region)
    if source.district != "ignore":
        setattr(address, source.district, record.district)
    if country == "NL" and address.unit:  # a "toevoeging" is part of the number
        address.number, address.unit = f"{address.number}-{address.unit}", ""
    if cedex := _CEDEX.search(address.town):
        address.town, address.cedex = address.town[: cedex.start()], cedex[1]
    if part := _TOWN_PART.search(address.town):
        address.town, address.suburb = address.town[: part.start()], part[1] or ""
    if address.town == "市辖区":  # "districts of the city": the region is the city
        address.town, address.region = address.region, ""
    if country == "KR" and " " in address.town:  # a city and its ward
        address.town, _, address.suburb = address.town.partition(" ")
    if _MESSY.search(address.town):
        address.town = ""
    return address
