"""Which columns hold the address: those that the user named, or else the obvious ones."""

from collections.abc import Mapping, Sequence

from service.errors import InvalidRequest
from service.files.column_names import SHORT_ROLES, Meaning, meanings, name_key, suggests_address
from service.files.results import earlier_results

Choice = Mapping[str, Sequence[str]]
"""Column names by what they hold: `text`, `unit`, or a field of a structured query."""
Layout = dict[str, list[int]]
"""Column positions, by the same keys."""

_MOST_LISTED = 60
_LONGEST_NAME = 40
_PLACE_FIELDS = ("locality", "region", "postcode", "country_name")


def choose_columns(names: Sequence[str], choice: Choice) -> Layout:
    """Raises `InvalidRequest`, which lists the columns."""
    if any(choice.values()):
        return {part: [position_of(name, names) for name in chosen] for part, chosen in choice.items() if chosen}
    layout = {"text": [0]} if len(names) == 1 and not meanings(names) else _obvious(names)
    if layout.keys().isdisjoint(("text", "street", "locality", "postcode")):
        raise InvalidRequest(f"Say which columns hold the address, with --column NAME. {listing(names)}")
    return layout


def position_of(wanted: str, names: Sequence[str]) -> int:
    """By its exact name, by its name in any case, or by its number from 1."""
    key = name_key(wanted)
    found = [index for index, name in enumerate(names) if name == wanted]
    found = found or [index for index, name in enumerate(names) if name_key(name) == key]
    if not found and wanted in map(str, range(1, len(names) + 1)):
        return int(wanted) - 1
    if not found:
        raise InvalidRequest(f"No column is named {_quoted(wanted)}. {listing(names)}")
    return _only(found, names)


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return f"The columns are {', '.join(map(_quoted, names[:_MOST_LISTED]))}{more}."


def describe(layout: Layout, names: Sequence[str]) -> str:
    parts = {"text": "address", "country_name": "country"}
    return "; ".join(
        f"{parts.get(part, part)} from {' + '.join(_quoted(names[index]) for index in positions)}"
        for part, positions in layout.items()
    )


def unused_parts(layout: Layout, names: Sequence[str]) -> str:
    """A list of the columns that are not read, though their names suggest a part of an address."""
    taken = earlier_results(names).union(*layout.values())
    unused = [name for index, name in enumerate(names) if index not in taken and suggests_address(name)]
    return ", ".join(map(_quoted, unused[:_MOST_LISTED]))


def _obvious(all_names: Sequence[str]) -> Layout:
    ours = earlier_results(all_names)
    names = ["" if index in ours else name for index, name in enumerate(all_names)]
    found = _one_address(names)
    if "locality" in found:
        found = {role: found[short] for short, role in SHORT_ROLES.items() if short in found} | found
    if "county" in found:
        found.setdefault("region", found["county"])
    street = found.get("street")
    if street is not None and abs(found.get("number", street) - street) == 1:
        found.setdefault("house_number", found["number"])
    if street is not None and found.get("line", street) < street:
        del found["line"]
    if not found.keys().isdisjoint(("address", "street")):
        found.pop("text", None)
        if found.get("unit", 0) < found.get("address", street or 0):
            found.pop("unit", None)
    if "address" in found and street is not None:
        # One is made from the other. The parts are the safer, if they include the town.
        for role in ("address",) if "locality" in found and "house_number" in found else ("street", "house_number"):
            found.pop(role, None)
    roles = {
        "text": ("address", "text", "line", "second_line", "third_line", "last_line"),
        "street": ("house_number", "street"),
        "unit": ("unit",),
    } | {part: (part,) for part in _PLACE_FIELDS}
    if "address" in found and "house_number" in found:
        roles |= {"street": ("house_number", "address"), "text": roles["text"][1:]}
    layout = {part: sorted(found[role] for role in own if role in found) for part, own in roles.items()}
    return {part: positions for part, positions in layout.items() if positions}


def _one_address(names: Sequence[str]) -> dict[str, int]:
    """The position of each role's column: the plain names, and if they have no street, those of the only owner."""
    known = meanings(names)
    found = _found(known, "", names)
    for roles in (("address", "street"), ("locality", "postcode")):
        if not found.keys().isdisjoint(roles):
            break
        owners = {meaning.owner: index for index, meaning in known.items() if meaning.role in roles}
        if owners:
            return found | _found(known, known[_only(list(owners.values()), names)].owner, names)
        if "text" in found:
            break
    return found


def _found(known: Mapping[int, Meaning], owner: str, names: Sequence[str]) -> dict[str, int]:
    positions: dict[Meaning, list[int]] = {}
    for index, meaning in known.items():
        if meaning.owner == owner:
            positions.setdefault(meaning, []).append(index)
    best = {meaning.role: meaning for meaning in sorted(positions, reverse=True)}
    return {role: _only(positions[meaning], names) for role, meaning in best.items()}


def _only(positions: Sequence[int], names: Sequence[str]) -> int:
    if len(positions) > 1:
        rivals = " and ".join(f"{_quoted(names[index])} (column {index + 1})" for index in positions[:_MOST_LISTED])
        raise InvalidRequest(
            f"It is unclear which is meant of {rivals}. Name the columns to use, or give their numbers."
        )
    return positions[0]


def _quoted(name: str) -> str:
    """`repr` also spells out control characters."""
    return repr(name[:_LONGEST_NAME])
