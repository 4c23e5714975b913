"""Checks a request against its type, and says what is wrong in the caller's terms."""

from collections.abc import Hashable
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from service.errors import InvalidRequest
from service.inputs import (
    OBJECT_ITEM,
    ONE_ADDRESS,
    STRING_ITEM,
    WHOLE_OPTIONS,
    GeocodeBatchRequest,
    GeocodeItem,
    ParseBatchRequest,
    ParseItem,
)

Shape = TypeVar("Shape")

_FAULTS_SHOWN = 5
_LONGEST_NAME = 40
_ITEM_OF: dict[type, type] = {ParseBatchRequest: ParseItem, GeocodeBatchRequest: GeocodeItem}
_REWORDED = {
    "dict_type": "Input should be a JSON object",
    "list_type": "Input should be a JSON array",
    "too_long": "A batch may have {max_length} texts, and this one has {actual_length}",
    "value_error": "{error}",
}


def validate(shape: type[Shape], fields: object, *, from_strings: bool = False) -> Shape:
    """Raises `InvalidRequest`. In a query string numbers are strings too; in JSON that is a wrong type."""
    try:
        return _adapter(cast(Hashable, shape)).validate_python(fields, strict=not from_strings)
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)[:_FAULTS_SHOWN]
        raise InvalidRequest(" ".join(_describe(fault, shape) for fault in faults)) from None


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(Annotated[shape, ONE_ADDRESS.get(shape), WHOLE_OPTIONS])


def _describe(fault: ErrorDetails, shape: type) -> str:
    path = list(fault["loc"])
    if fault["type"] == "extra_forbidden":
        name = str(path.pop())[:_LONGEST_NAME]
        message = _unknown_name(name, list((_ITEM_OF[shape] if path else shape).__annotations__))
    elif fault["type"] in _REWORDED:
        message = _REWORDED[fault["type"]].format_map(fault.get("ctx", {})) + "."
    else:
        message = fault["msg"] + "."
    steps = [step for step in path if step not in (STRING_ITEM, OBJECT_ITEM)]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    return f"{place}: {message}" if place else message


def _unknown_name(name: str, known: list[str]) -> str:
    close = get_close_matches(name.lower(), known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"The known names are {', '.join(sorted(known))}."
    return f"Unknown name {name!r}. {advice}"
