"""Finds the parts in a register's unsplit street line. It accepts only the plain cases, so that labels stay right."""

import re
from collections.abc import Callable

from train.corpus.records import Address
from train.corpus.spellings import is_direction, is_street_type

_NUMBER = r"\d{1,6}(?:[a-z]\b| (?:bis|ter|1/2)\b)?(?: ?[-–] ?\d{1,5}[a-z]?\b)?"
_UNIT_WORD = r"(?:apt|apartment|suite|ste|units?|flat|room|rm|bldg|building|floor|fl|level|lot|spc|trlr|shop)\b\.?"
_FLOOR = r"(?:\d+(?:st|nd|rd|th)|ground|first|second) (?:floor|flr?)"
_UNIT = rf"(?:{_UNIT_WORD} ?#? ?(?:[\w-]*\d[\w-]*|[a-z])|# ?[\w-]+|{_FLOOR})"
_BOX = r"(?:p\.? ?o\.? ?box|box|pmb|private bag|b\.?p\.?|c\.?p\.?|cs|tsa|postfach) ?\d[\d ]*"
_NAME_WORD = r"(?:[^\W\d]|['’.-])+"

_IS_UNIT = re.compile(_UNIT, re.I)
_IS_BOX = re.compile(_BOX, re.I)
_IS_NAME = re.compile(rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,3}}")
_NUMBER_FIRST = re.compile(
    rf"(?:(?P<number>{_NUMBER}),? )?(?P<street>[\w'’. -]+?)(?:,? (?P<unit>{_UNIT}(?: {_UNIT})?))?", re.I
)
_NUMBER_LAST = re.compile(
    rf"(?P<street>(?:[^\W\d]|['’./ -]|\d+(?= [^\W\d]{{2}}))+?),? "
    rf"(?P<number>(?:n[°º.] ?)?{_NUMBER}(?:[ /][a-z])?|s/n|snc)",
    re.I,
)
_NOT_IN_A_STREET = re.compile(
    rf"\b(?:and|at|cnr|corner|of the|off|between|near|box|km|n[°º]|{_UNIT_WORD})(?: |$)| - |^\d+ \d+ ", re.I
)
_NUMBERED_ROAD = re.compile(
    r"\b(?:highway|hwy|route|rte?|road|rd|fm|cr|sr|us|ave|avenue) (?:\d+|[a-z])$|\d+ [nsew]$", re.I
)
_COUNTY = re.compile(r"(?i)^(?:co\.?|county) |shire$|^(?:north|south|east|west|mid|greater) \w+(?:sex|lands|lothian)$")
_TAIWANESE = re.compile(
    r"(.{2}[市縣])(.{1,3}?[區鄉鎮市])(?:.{1,3}[里村])?(?:\d+鄰)?(.{2,}?[路街道段巷弄])(\d+(?:[之-]\d+)?號)(\d+樓)?"
)
_RUSSIAN = re.compile(r"город ([^,]+), ([^,]+), (дом [^,]+(?:, (?:корпус|строение) [^,]+)*)")
_MOST_WORDS = 7


def split_line(line: str, address: Address, is_county: Callable[[str], bool]) -> bool:
    """Fills `address` from the line, and says whether every part of the line was understood."""
    if match := _TAIWANESE.fullmatch(line):
        address.town, address.suburb, address.street, address.number, address.unit = match.groups("")
        return True
    if match := _RUSSIAN.fullmatch(line):
        address.town, address.street, address.number = match.groups()
        return True
    if address.country in ("GB", "IE", "ZA"):
        return _split_whole_address(line.split(", "), address, is_county)
    if address.country in ("US", "CA", "AU", "NZ", "SG", "FR"):
        segments = re.split(r" \| |(?<=\d), (?=\d)", line)
        return all(_read_box_or_unit(segment, address) or _read_street(segment, address) for segment in segments)
    match = _NUMBER_LAST.fullmatch(line.partition(" | ")[0])
    if match and not _NOT_IN_A_STREET.search(match["street"]):
        address.street, address.number = match["street"], match["number"]
    return bool(address.street)


def _read_box_or_unit(segment: str, address: Address) -> bool:
    if _IS_BOX.fullmatch(segment):
        address.po_box = segment
    elif _IS_UNIT.fullmatch(segment):
        address.unit = segment
    else:
        return False
    return True


def _read_street(segment: str, address: Address) -> bool:
    match = _NUMBER_FIRST.fullmatch(segment)
    if not match or address.street or not _is_street(match["street"], bool(match["number"]), address.country):
        return False
    address.number, address.street = match["number"] or "", match["street"]
    address.unit = match["unit"] or address.unit
    return True


def _is_street(text: str, numbered: bool, country: str) -> bool:
    words = text.split()
    if not 0 < len(words) <= _MOST_WORDS or _NOT_IN_A_STREET.search(text):
        return False
    if country in ("FR", "CA") and len(words) > 1 and is_street_type(words[0], "fr"):
        return not words[-1].isdigit() or len(words[-1]) == 4  # a year
    if country == "FR":
        return numbered and bool(_IS_NAME.fullmatch(text))
    if _NUMBERED_ROAD.search(text) and (
        len(words) <= 2 or not is_street_type(words[-2], "en") or "county" in text.lower()
    ):
        return True
    if len(words) > 1 and is_direction(words[-1]):
        words.pop()
    if len(words) > 1 and is_street_type(words[-1], "en"):
        return numbered or words[-1].lower() in ("road", "street", "lane", "avenue", "drive", "rd", "st", "ave", "way")
    has_type_inside = any(is_street_type(word, "en") for word in words[1:])
    return numbered and len(words) <= 3 and not has_type_inside and bool(_IS_NAME.fullmatch(text))


def _split_whole_address(segments: list[str], address: Address, is_county: Callable[[str], bool]) -> bool:
    """Reads "[unit,] [building,] street, [suburb,] town[, county]"."""
    if _read_box_or_unit(segments[0], address):
        segments.pop(0)
    if len(segments) > 1 and not _read_street(segments[0], address):
        address.venue = segments.pop(0)
        if not _IS_NAME.fullmatch(address.venue) or not _read_street(segments[0], address):
            return False
    places = segments[1:]
    if not address.street or not all(_IS_NAME.fullmatch(name) and not _is_street(name, False, "GB") for name in places):
        return False
    if places and (_COUNTY.search(places[-1]) or is_county(places[-1]) or len(places) == 3):
        address.county = places.pop()
    if address.town and places and places[-1].lower() != address.town.lower():
        places.append(address.town)
    address.suburb, address.town = ["", "", *places][-2:]
    return len(places) <= 2
