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


def _valid_unicode(text: str | None) -> str | None:
    """Python reads an argument's undecodable bytes as lone surrogates."""
    try:
        (text or "").encode()
    except UnicodeEncodeError:
        raise BadParameter("It is not valid UTF-8.") from None
    return text


_TEXT = Argument(metavar="TEXT", callback=_valid_unicode, help="The address, in quotes.")
Part = Annotated[str | None, Option(callback=_valid_unicode, help="A part of the address, in place of TEXT.")]
CountryHint = Annotated[str | None, Option(metavar="CODE", help="The likely country. The text can overrule it.")]


def parse(
    text: Annotated[str, _TEXT], country_hint: CountryHint = None, device: Device = "auto", model: Model = None
) -> None:
    """Split an address into labelled parts."""
    from service import operations
    from service.inputs import ParseItem
    from service.validation import validate

    item = validate(ParseItem, {"text": text, "country_hint": country_hint})
    _print(operations.single(operations.parse(load_parser(model, device), [item])))


def geocode(
    text: Annotated[str | None, _TEXT] = None,
    street: Part = None,
    locality: Part = None,
    region: Part = None,
    postcode: Part = None,
    country_name: Part = None,
    limit: Annotated[int, Option(help="The most places to answer.")] = SINGLE_LIMIT,
    country: Annotated[str | None, Option(metavar="CODES", help="Only places in these countries, as in fr,be.")] = None,
    country_hint: CountryHint = None,
    lat: Annotated[float | None, Option(help="With --lon, prefer places near this point.")] = None,
    lon: Annotated[float | None, Option(help="With --lat, prefer places near this point.")] = None,
    lang: Annotated[str | None, Option(metavar="TAG", help="The language of the names in the answer.")] = None,
    debug: Annotated[bool, Option("--debug", help="Add every candidate with the terms of its score.")] = False,
    device: Device = "auto",
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Find the places that an address may mean, best first."""
    from service import operations
    from service.inputs import GeocodeItem
    from service.validation import validate

    options = {"limit": limit, "country": country, "country_hint": country_hint, "lat": lat, "lon": lon, "lang": lang}
    parts = {"street": street, "locality": locality, "region": region, "postcode": postcode}
    address = {"text": text, **parts, "country_name": country_name}
    given = {name: value for name, value in address.items() if value is not None}
    item = validate(GeocodeItem, {**given, **options, "debug": debug})
    _print(operations.single(operations.geocode(load_parser(model, device), load_resolver(gazetteer), [item], limit)))


def _print(answer: object) -> None:
    document = orjson.dumps(answer, option=orjson.OPT_INDENT_2).decode()
    # As bytes, since JSON is UTF-8 whatever the locale.
    echo(_TERMINAL_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", document).encode())
