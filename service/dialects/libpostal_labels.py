"""A parse in libpostal's labels."""

from service.answers import ParseAnswer, TaggedSpan

# The other tags are libpostal's labels too. It has none for cedex or for crossing streets.
_LABELS = {
    "venue": "house",
    "street_prefix": "road",
    "street": "road",
    "street_suffix": "road",
    "intersection_a": "road",
    "intersection_b": "road",
    "dependent_locality": "suburb",
    "locality": "city",
    "cedex": "city",
    "subregion": "state_district",
    "region": "state",
    "prefecture": "state",
    "municipality": "city",
    "district": "suburb",
    "block": "house_number",
    "sub_block": "house_number",
    "building_number": "house_number",
    "building_name": "house",
}
# Neighbours that libpostal gives as one value.
_JOINED = {
    ("street_prefix", "street"),
    ("street", "street_suffix"),
    ("street_suffix", "street_suffix"),
    ("locality", "cedex"),
    ("block", "sub_block"),
    ("block", "building_number"),
    ("sub_block", "building_number"),
}


def labelled(parse: ParseAnswer) -> list[dict[str, str]]:
    """In the text's order, with values in lower case."""
    parts: list[dict[str, str]] = []
    previous = None
    for span in parse["spans"]:
        if previous and (joint := _joint(parse["text"], previous, span)) is not None:
            parts[-1]["value"] += joint + span["text"].lower()
        else:
            parts.append({"label": _LABELS.get(span["tag"], span["tag"]), "value": span["text"].lower()})
        previous = span
    return parts


def _joint(text: str, first: TaggedSpan, second: TaggedSpan) -> str | None:
    """What stands between two spans of one value, or None if they are two values."""
    between = text[first["end"] : second["start"]]
    if (first["tag"], second["tag"]) not in _JOINED or any(map(str.isalnum, between)):
        return None
    return " " if any(map(str.isspace, between)) else between
