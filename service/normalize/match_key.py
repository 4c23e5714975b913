"""One key for all the spellings of an address."""

import re
from collections.abc import Mapping

from model_store.text.folding import fold_words
from model_store.text.postcodes import postcode_key
from resolver.house_numbers import read_number, unit_key
from resolver.keys import name_key, words_key
from resolver.street_names import read_street, without_digraphs
from resolver.streets.records import postal_district
from service.normalize.conventions import conventions_of

# Words that only say "post office box". Others, as in "PMB 12" and "RR 2 Box 12", name another kind of box.
_BOX_WORDS = frozenset(
    """p o b po pob pobox post postal postale office box bx bp boite case cp c no postfach postf pf postbus postboks
    apartado apdo de correos caixa cx casella""".split()  # noqa: SIM905
)
_BUILDING_WORDS = frozenset(["house", "court", "building", "buildings", "tower", "block", "mansions", "lodge", "hall"])
# "Am Markt" and "Zum Markt" are two streets.
_TELLING_ARTICLES = frozenset({"DE", "AT", "CH", "LI"})
# "Paris 1er" says no more than its postcode.
_DISTRICT_NUMBER = re.compile(r" \d+(?:er|e|[eè]me)\b.*", re.IGNORECASE)
_HYPHEN_IN_NUMBER = re.compile(r"(?<=\d)-(?=\d)")
_BOX_SPELLINGS = {"ruralroute": "rr"}


def match_key(parts: Mapping[str, str], country: str) -> str | None:
    """The country, postcode, town, street, number, unit and box, with bars between. None with no street or box."""
    names = (parts.get(tag, "") for tag in ("street", "intersection_a", "intersection_b"))
    street = "&".join(sorted(filter(None, (_street_key(name, country) for name in names))))
    box = _box_key(parts.get("po_box", ""))
    if not (street or box):
        return None
    number, unit = read_number(parts.get("house_number", "")).loose_key, unit_key(parts.get("unit", ""))
    # A house without a number goes by its name, and so does one of several blocks of flats under one number.
    venue = fold_words(parts.get("venue", ""))
    is_named = street and (not number or (unit and not _BUILDING_WORDS.isdisjoint(venue)))
    house = f"{number} {words_key(venue)}".strip() if is_named else number
    return "|".join([*_place_keys(parts, country), street, house, unit, box])


def _street_key(name: str, country: str) -> str:
    reading = read_street(name, country)
    return reading.identity if country in _TELLING_ARTICLES else reading.key


def _place_keys(parts: Mapping[str, str], country: str) -> list[str]:
    """A postcode stands for the region, which people then often leave out."""
    postcode = postcode_key(parts.get("postcode", ""))
    postcode = postal_district(postcode) if postcode.isdigit() else postcode
    suburb, region = (name_key(parts.get(tag, "")) for tag in ("dependent_locality", "region"))
    town = name_key(_DISTRICT_NUMBER.sub("", parts.get("locality", "")) if postcode else parts.get("locality", ""))
    region = conventions_of(country).region_codes.get(region, region or name_key(parts.get("subregion", "")))
    # A name that stands alone is often taken for another kind of place than it is.
    places = [town + suburb or region] if postcode else [suburb, town, region]
    place = without_digraphs(" ".join(filter(None, places)).lower(), country)
    # With no place at all, the country is too much of a guess.
    return [country if postcode or place or "country" in parts else "", postcode, place]


def _box_key(text: str) -> str:
    words = fold_words(_HYPHEN_IN_NUMBER.sub(" dash ", text))
    first = next((index for index, word in enumerate(words) if word.isdigit()), max(0, len(words) - 1))
    # A single letter just before the number may be a part of it, as in "Box B 12".
    is_lettered = first > 1 and len(words[first - 1]) == 1 and len(words[first - 2]) > 1
    kind = "".join(word for word in words[: first - is_lettered] if word not in _BOX_WORDS)
    number = ["box" if word == "bx" else word for word in words[first - is_lettered :]]
    return _BOX_SPELLINGS.get(kind, kind) + "".join(number)
