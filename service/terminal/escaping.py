"""Spells out the characters that a terminal would obey, or that would reorder a line."""

import re

_BEYOND_ASCII = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_CONTROLS = re.compile(f"[\x00-\x1f{_BEYOND_ASCII}\ud800-\udfff]")
_CONTROLS_BUT_LAYOUT = re.compile(f"[\x00-\x08\x0b\x0c\x0e-\x1f{_BEYOND_ASCII}]|\r(?!\n)")


def visible(text: str) -> str:
    return _CONTROLS.sub(_escape, text)


def visible_lines(text: str) -> str:
    """Keeps tabs and line ends. Its escapes are JSON's, so JSON keeps its meaning."""
    return _CONTROLS_BUT_LAYOUT.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
