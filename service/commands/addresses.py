"""`waypost parse` and `waypost geocode`, for one address or for a file."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from service.commands import address_options as flags
from service.commands.settings import Device, Gazetteer, Model
from service.limits import SINGLE_LIMIT


def parse(
    text: flags.Text = None,
    country_hint: flags.CountryHint = None,
    normalize: flags.Normalize = False,
    json: flags.Json = False,
    input: flags.Input = None,
    output: flags.Output = None,
    column: flags.Columns = None,
    street_column: flags.StreetColumns = None,
    locality_column: flags.LocalityColumns = None,
    region_column: flags.RegionColumns = None,
    postcode_column: flags.PostcodeColumns = None,
    country_column: flags.CountryColumns = None,
    header: flags.HasHeader = None,
    from_: flags.From = None,
    to: flags.To = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    workers: flags.Workers = None,
    url: flags.Url = None,
    device: Device = "auto",
    model: Model = None,
) -> None:
    """Split an address, or each in a file, into labelled parts."""
    _run("parse", locals())


def geocode(
    text: flags.Text = None,
    street: flags.Part = None,
    locality: flags.Part = None,
    region: flags.Part = None,
    postcode: flags.Part = None,
    country_name: flags.Part = None,
    limit: Annotated[int | None, Option(help=f"The most places to answer. By default, {SINGLE_LIMIT}.")] = None,
    country: Annotated[str | None, Option(metavar="CODES", help="Only places in these countries, as in fr,be.")] = None,
    layers: Annotated[str | None, Option(metavar="NAMES", help="Only these layers, as in address,street.")] = None,
    bbox: Annotated[str | None, Option(metavar="W,S,E,N", help="Only places in this box.")] = None,
    circle: Annotated[str | None, Option(metavar="LAT,LON,KM", help="Only places in this circle.")] = None,
    country_hint: flags.CountryHint = None,
    lat: Annotated[float | None, Option(help="With --lon, prefer places near this point.")] = None,
    lon: Annotated[float | None, Option(help="With --lat, prefer places near this point.")] = None,
    lang: Annotated[str | None, Option(metavar="TAG", help="The language of the names in the answer.")] = None,
    debug: Annotated[bool, Option("--debug", help="Add every candidate with the terms of its score.")] = False,
    normalize: flags.Normalize = False,
    json: flags.Json = False,
    input: flags.Input = None,
    output: flags.Output = None,
    column: flags.Columns = None,
    street_column: flags.StreetColumns = None,
    locality_column: flags.LocalityColumns = None,
    region_column: flags.RegionColumns = None,
    postcode_column: flags.PostcodeColumns = None,
    country_column: flags.CountryColumns = None,
    header: flags.HasHeader = None,
    from_: flags.From = None,
    to: flags.To = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    workers: flags.Workers = None,
    url: flags.Url = None,
    device: Device = "auto",
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Find the places that an address may mean, or the best place for each in a file."""
    _run("geocode", locals())


def _run(operation: Any, arguments: Mapping[str, Any]) -> None:
    from service.commands.address_runs import run

    given = {name: value for name, value in arguments.items() if value is not None}
    run(operation, {name: value for name, value in given.items() if value is not False or name == "header"})
