"""`waypost parse` and `waypost geocode`: the HTTP answers, without a server."""

import re
from typing import Annotated

import orjson
from typer import Argument, BadParameter, Option, echo

from service.commands.settings import Device, Gazetteer, Model
from service.limits import SINGLE_LIMIT
from service.loading import load_parser, load_resolver

# JSON escapes the C0 controls. A terminal also obeys these, or lets them reorder the line.
_TERMINAL_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _valid_unicode(text: str) -> str:
    """Python reads an argument's undecodable bytes as lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadParameter("It is not valid UTF-8.") from None
    return text


Text = Annotated[str, Argument(metavar="TEXT", callback=_valid_unicode, help="The address, in quotes.")]
CountryHint = Annotated[str | None, Option(metavar="CODE", help="The likely country. The text can overrule it.")]


def parse(text: Text, country_hint: CountryHint = None, device: Device = "auto", model: Model = None) -> None:
    """Split an address into labelled parts."""
    from service import operations
    from service.inputs import ParseItem
    from service.validation import validate

    item = validate(ParseItem, {"text": text, "country_hint": country_hint})
    _print(operations.single(operations.parse(load_parser(model, device), [item])))


def geocode(
    text: Text,
    limit: Annotated[int, Option(help="The most places to answer.")] = SINGLE_LIMIT,
    country: Annotated[str | None, Option(metavar="CODES", help="Only places in these countries, as in fr,be.")] = None,
    country_hint: CountryHint = None,
    lat: Annotated[float | None, Option(help="With --lon, prefer places near this point.")] = None,
    lon: Annotated[float | None, Option(help="With --lat, prefer places near this point.")] = None,
    lang: Annotated[str | None, Option(metavar="TAG", help="The language of the names in the answer.")] = None,
    device: Device = "auto",
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Find the places that an address may mean, best first."""
    from service import operations
    from service.inputs import GeocodeItem
    from service.validation import validate

    options = {"limit": limit, "country": country, "country_hint": country_hint, "lat": lat, "lon": lon, "lang": lang}
    item = validate(GeocodeItem, {"text": text, **options})
    _print(operations.single(operations.geocode(load_parser(model, device), load_resolver(gazetteer), [item], limit)))


def _print(answer: object) -> None:
    document = orjson.dumps(answer, option=orjson.OPT_INDENT_2).decode()
    # As bytes, since JSON is UTF-8 whatever the locale.
    echo(_TERMINAL_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", document).encode())
