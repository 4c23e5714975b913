"""Writes an address's parts on one line, in its country's order and with its street's words in full."""

import re
from collections.abc import Mapping

from model_store.labels import TAGS
from model_store.text.postcodes import postcode_key
from resolver.keys import name_key
from resolver.sectors import FULL_CODE_COUNTRIES, district_of
from resolver.street_names import written_out
from resolver.street_vocabulary import vocabulary_of
from resolver.territories import numbers_first, sovereign_of
from service.countries import spelt_country
from service.normalize.conventions import conventions_of

_JAPANESE_TAGS = frozenset(TAGS[TAGS.index("prefecture") :])
_UNIT_FIRST = frozenset({"GB", "IE", "AU", "NZ", "FR", "ZA", "IN"})
_SLOT = re.compile("%([A-Z])")
_WORD = re.compile(r"(?<![\w'’])[^\W\d_]+|(?<=\b[dDlLoO]['’])[^\W\d_]+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|[eè]me)\b|(?<=\d)[a-z]\b|\b[a-z](?=\d)", re.IGNORECASE)
_ACRONYMS = frozenset({"PO", "BP", "CS", "TSA", "PMB", "RR", "HC", "PSC", "CMR", "GPO", "US", "OG", "EG", "II", "III"})
_SMALL_WORDS = frozenset({"upon", "on", "sur", "sous", "bis", "ter", "an", "bei", "ob"})
_ZIP_PLUS_FOUR = re.compile(r"(\d{5})(\d{4})")
_LAST_LATIN = "\u024f"


def formatted(parts: Mapping[str, str], country: str) -> str:
    if _JAPANESE_TAGS.intersection(parts):
        # Those parts have one order in each script, which is the order that they came in.
        return " ".join(parts.values())
    rules = conventions_of(country)
    clean = {tag: _cased(" ".join(text.split()), country) for tag, text in parts.items()}
    is_latin = all(letter <= _LAST_LATIN for letter in "".join(parts.values()) if letter.isalpha())
    layout = rules.latin_layout if is_latin else rules.layout
    region = rules.region_codes.get(name_key(clean.get("region", "")), clean.get("region", ""))
    slots = {
        "O": clean.get("venue", ""),
        "A": ", ".join(filter(None, _street_lines(parts, clean, country))),
        "D": clean.get("dependent_locality", ""),
        "C": " ".join(filter(None, (clean.get("locality"), parts.get("cedex", "").upper()))),
        "S": ", ".join(filter(None, (clean.get("subregion"), region))),
        "Z": _postcode(parts.get("postcode", ""), country),
    }
    # No part is lost, even one that the country's layout has no place for.
    layout = layout.replace("%A", "%A%n%D") if "%D" not in layout else layout
    layout += "".join(f"%n%{slot}" for slot in slots if f"%{slot}" not in layout)
    lines = [_filled(line, slots) for line in layout.split("%n")]
    if "country" in parts:
        lines.append(spelt_country(country or clean["country"]))
    return ", ".join(filter(None, lines))


def _street_lines(parts: Mapping[str, str], clean: Mapping[str, str], country: str) -> list[str]:
    names = (clean[tag] for tag in ("street", "intersection_a", "intersection_b") if tag in parts)
    street, number = " & ".join(written_out(name, country) for name in names), clean.get("house_number", "")
    line = (f"{number} {street}" if numbers_first(country) else f"{street} {number}").strip()
    unit, box = clean.get("unit", ""), clean.get("po_box", "")
    return [unit, line, box] if country in _UNIT_FIRST else [line, unit, box]


def _filled(line: str, slots: Mapping[str, str]) -> str:
    """A mark between two slots stays only if both are filled. One before the first, such as "CH-", is dropped."""
    _, *pieces = _SLOT.split(line)
    filled, joint = "", ""
    for slot, following in zip(pieces[::2], pieces[1::2], strict=True):
        if value := slots.get(slot):
            filled, joint = filled + joint + value, following if not following.strip(" ,-/") else " "
    return filled


def _cased(text: str, country: str) -> str:
    """Mixed case is the writer's own choice. One case throughout is not."""
    if not (text.isupper() or text.islower()):
        return text
    small = vocabulary_of(country).articles | _SMALL_WORDS

    def recased(word: re.Match[str]) -> str:
        if word[0].upper() in _ACRONYMS:
            return word[0].upper()
        return word[0] if word.start() and word[0] in small else word[0].capitalize()

    titled = _WORD.sub(recased, text.lower())
    return _ORDINAL.sub(lambda found: found[0].upper() if len(found[0]) == 1 else found[0], titled)


def _postcode(text: str, country: str) -> str:
    key = postcode_key(text)
    if country in FULL_CODE_COUNTRIES and (district := district_of(country, key)):
        return f"{district} {key[len(district) :]}"
    if sovereign_of(country) == "US" and (found := _ZIP_PLUS_FOUR.fullmatch(key)):
        return f"{found[1]}-{found[2]}"
    return " ".join(text.upper().split())
