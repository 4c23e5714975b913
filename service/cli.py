"""The `waypost` command."""

import atexit
import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from resolver.errors import GazetteerError
from service.commands import addresses, gazetteer, serve
from service.errors import InvalidRequest, StartupError
from service.loading import ALLOCATIONS_BETWEEN_COLLECTIONS
from service.logs import configure_logging

_FAILURE = 1
_USAGE_ERROR = 2

# Typer's own tracebacks can show local variables, and so an address.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve.serve)
app.command()(addresses.parse)
app.command()(addresses.geocode)
app.add_typer(gazetteer.app, name="gazetteer")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"waypost {version('waypost')}")
        raise typer.Exit


@app.callback()
def _waypost(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    """Parse and geocode addresses, worldwide, on your own machine."""
    configure_logging()


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Collecting on the way out would only take time.
    atexit.register(gc.freeze)
    try:
        app()
    except (InvalidRequest, StartupError, GazetteerError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(_USAGE_ERROR if isinstance(error, InvalidRequest) else _FAILURE)
