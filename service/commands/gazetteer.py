"""`waypost gazetteer`. Each command imports its own code, so that the server never loads pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from resolver.errors import GazetteerError

app = typer.Typer(help="Build and inspect gazetteers.", no_args_is_help=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except GazetteerError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from error


@app.command()
def build(
    out: Annotated[Path, typer.Option(help="The gazetteer file to write or replace.")],
    geonames: Annotated[Path | None, typer.Option(help="A folder of GeoNames files.")] = None,
    embedded: Annotated[bool, typer.Option(help="Keep the embedded places that no source covers.")] = True,
) -> None:
    """Build a gazetteer for --gazetteer from the embedded places and your own sources."""
    from resolver.build import build_gazetteer

    with _explained():
        build_gazetteer(out, geonames, embedded)


@app.command()
def pack(
    geonames: Annotated[Path, typer.Option(help="A folder of GeoNames files.")],
    out: Annotated[Path, typer.Option(help="The folder to write, resolver/data in a checkout.")],
) -> None:
    """Rebuild the compressed gazetteer that ships inside Waypost."""
    from resolver.pack import pack_embedded

    with _explained():
        pack_embedded(geonames, out)
