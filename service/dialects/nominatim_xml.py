"""Nominatim's XML, which is the default format of its reverse search."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import format_datetime
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import orjson
from starlette.responses import Response

# XML 1.0 has no way to write these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CHILDREN = ("address", "extratags", "namedetails", "geokml")


class XmlResponse(Response):
    media_type = "text/xml"

    def render(self, content: Element) -> bytes:
        document = _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", tostring(content, "unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'.encode()


def search_results(places: list[dict[str, Any]], query: str, licence: str) -> Element:
    """`places` are as in the json format."""
    root = _root("searchresults", query, licence)
    root.set("exclude_place_ids", ",".join(str(place["place_id"]) for place in places))
    for place in places:
        own = SubElement(root, "place", _attributes(place))
        _add_details(own, place)
        _add_texts(own, place.get("address", {}))
    return root


def reverse_result(places: list[dict[str, Any]], query: str, licence: str, no_match: str) -> Element:
    root = _root("reversegeocode", query, licence)
    if not places:
        _add_texts(root, {"error": no_match})
        return root
    [place] = places
    SubElement(root, "result", _attributes(place)).text = place["display_name"]
    if "address" in place:
        _add_texts(SubElement(root, "addressparts"), place["address"])
    _add_details(root, place)
    return root


def error(fields: Mapping[str, object]) -> Element:
    root = Element("error")
    _add_texts(root, fields)
    return root


def _root(name: str, query: str, licence: str) -> Element:
    return Element(name, timestamp=format_datetime(datetime.now(UTC)), attribution=licence, querystring=query)


def _attributes(place: dict[str, Any]) -> dict[str, str]:
    flat = place | {"boundingbox": ",".join(place["boundingbox"]), "address_rank": place["place_rank"]}
    return {
        key: value if isinstance(value, str) else orjson.dumps(value).decode()
        for key, value in flat.items()
        if key not in _CHILDREN
    }


def _add_texts(parent: Element, texts: Mapping[str, object]) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = str(text)


def _add_details(parent: Element, place: dict[str, Any]) -> None:
    if "geokml" in place:
        SubElement(parent, "geokml").append(fromstring(place["geokml"]))
    if "extratags" in place:
        tags = SubElement(parent, "extratags")
        tags.extend([Element("tag", key=key, value=value) for key, value in place["extratags"].items()])
    if "namedetails" in place:
        names = SubElement(parent, "namedetails")
        for key, name in place["namedetails"].items():
            SubElement(names, "name", desc=key).text = name
