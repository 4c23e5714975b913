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
    wof: Annotated[
        list[Path] | None,
        typer.Option(
            help="Who's On First data: a .db or .db.bz2 file, a repository, or a folder of these. Repeatable."
        ),
    ] = None,
    geonames: Annotated[Path | None, typer.Option(help="A folder of GeoNames files.")] = None,
    embedded: Annotated[bool, typer.Option(help="Keep the embedded places that no source covers.")] = True,
) -> None:
    """Build a gazetteer for --gazetteer from the embedded places and your own sources."""
    from resolver.build import build_gazetteer

    with _explained():
        build_gazetteer(out, wof or (), geonames, embedded)


@app.command()
def info(
    file: Annotated[
        Path | None, typer.Argument(envvar="WAYPOST_GAZETTEER", help="A gazetteer; by default the embedded one.")
    ] = None,
) -> None:
    """Print a gazetteer's format version, sources, licences and counts."""
    from resolver.embedded import embedded_gazetteer
    from resolver.store.summary import summarise

    with _explained():
        typer.echo(summarise(file or embedded_gazetteer()))


@app.command()
def reindex(file: Annotated[Path, typer.Argument(help="The gazetteer to renew in place.")]) -> None:
    """Renew the search tables of a gazetteer that another release built. Its sources are not needed."""
    from resolver.store import reindexing

    with _explained():
        reindexing.reindex(file)


@app.command()
def pack(
    geonames: Annotated[Path, typer.Option(help="A folder of GeoNames files.")],
    out: Annotated[Path, typer.Option(help="The folder to write, resolver/data in a checkout.")],
) -> None:
    """Rebuild the compressed gazetteer that ships inside Waypost."""
    from resolver.pack import pack_embedded

    with _explained():
        pack_embedded(geonames, out)
