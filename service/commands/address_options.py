"""The flags of `waypost parse` and `waypost geocode`."""

from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, BadParameter, Option

from service.files.formats import InputFormat, OutputFormat


def _valid_unicode(text: str | None) -> str | None:
    """Python reads an argument's undecodable bytes as lone surrogates."""
    try:
        (text or "").encode()
    except UnicodeEncodeError:
        raise BadParameter("It is not valid UTF-8.") from None
    return text


def _for_files(*names: str, metavar: str | None = None, help: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Files", **settings)


def _listed(formats: Any) -> str:
    return f"{', '.join(get_args(formats))}, if the file's name does not say"


def _column_of(part: str) -> Any:
    return _for_files(metavar="NAME", help=f"The column of {part}.")


Text = Annotated[str | None, Argument(metavar="TEXT", callback=_valid_unicode, help="The address, in quotes.")]
Part = Annotated[str | None, Option(callback=_valid_unicode, help="A part of the address, in place of TEXT.")]
CountryHint = Annotated[str | None, Option(metavar="CODE", help="The likely country. The text can overrule it.")]
Normalize = Annotated[bool, Option("--normalize", help="Add the address in standard form, and a key for duplicates.")]
Json = Annotated[bool, Option("--json", help="Print JSON even on a terminal.")]
Url = Annotated[
    str | None,
    Option("--url", metavar="URL", help="Ask this deployment, with the key in WAYPOST_API_KEY if it needs one."),
]

Input = Annotated[
    Path | None, _for_files("--input", "-i", metavar="FILE", help="A file of addresses, or - for standard input.")
]
Output = Annotated[
    Path | None,
    _for_files("--output", "-o", metavar="FILE", help="Its ending gives the format. By default, standard output."),
]
Columns = Annotated[
    list[str] | None, _for_files(metavar="NAME", help="A column of the address. Several are joined in order.")
]
StreetColumns = Annotated[list[str] | None, _column_of("the street line. Several are joined in order")]
LocalityColumns = Annotated[list[str] | None, _column_of("the town")]
RegionColumns = Annotated[list[str] | None, _column_of("the state or province")]
PostcodeColumns = Annotated[list[str] | None, _column_of("the postcode")]
CountryColumns = Annotated[list[str] | None, _column_of("the country's name or code")]
HasHeader = Annotated[
    bool | None,
    _for_files("--header/--no-header", help="Whether the input has a header. With none, give columns by number."),
]
From = Annotated[InputFormat | None, _for_files("--from", metavar="FORMAT", help=f"One of {_listed(InputFormat)}.")]
To = Annotated[OutputFormat | None, _for_files("--to", metavar="FORMAT", help=f"One of {_listed(OutputFormat)}.")]
Encoding = Annotated[str | None, _for_files(metavar="NAME", help="The input's, such as cp1252. By default, UTF-8.")]
Sheet = Annotated[str | None, _for_files(metavar="NAME", help="The sheet of an xlsx input.")]
Workers = Annotated[
    int | None,
    _for_files(metavar="N", min=1, help="Processes, by default one for each core. With --url, batches at once."),
]
