"""Joins the fields of a structured query into one text, and notes which stretch of it is which."""

import re
from collections.abc import Mapping
from typing import Any

from model_store.labels import TAGS, Field

_PLACE_TAGS = {"locality": "locality", "region": "region", "postcode": "postcode", "country_name": "country"}
# A street line may hold a unit, a venue or a suburb too, but nothing that has a field of its own.
_STREET_LINE_TAGS = frozenset(TAGS).difference(_PLACE_TAGS.values(), ("subregion", "prefecture", "municipality"))
_TAGS = {"street": _STREET_LINE_TAGS} | {name: frozenset({tag}) for name, tag in _PLACE_TAGS.items()}
_JOINT = ", "

# What exports write in an empty cell. "NA", "Nan" and "None" are places.
_PLACEHOLDER = re.compile(r"(?:(?i:#?n/a|null|undefined|unknown)|NaN|nan)?")

FIELD_NAMES = tuple(_TAGS)


def is_blank(value: str | None) -> bool:
    return not value or _PLACEHOLDER.fullmatch(value.strip()) is not None


def text_and_fields(item: Mapping[str, Any]) -> tuple[str, list[Field]]:
    """The item's own text, or else that of its fields. Blank fields are left out."""
    if text := item.get("text"):
        return text, []
    text, fields = "", []
    for name, tags in _TAGS.items():
        if not is_blank(value := item.get(name, "").strip()):
            text += _JOINT + value if text else value
            fields.append(Field(tags, len(text) - len(value), len(text)))
    return text, fields
