"""`waypost gazetteer`. Each command imports its own code, so that the server never loads pyarrow."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

_WOF_URL = "https://data.geocode.earth/wof/dist/sqlite"
_GEONAMES_URL = "https://download.geonames.org/export/zip"

app = typer.Typer(help="Build and inspect gazetteers.", no_args_is_help=True)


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
    addresses: Annotated[
        list[Path] | None,
        typer.Option(
            help="Addresses: OpenAddresses, BAN, NAD, Overture, TIGER edges or a CSV of your own. Repeatable."
        ),
    ] = None,
    embedded: Annotated[bool, typer.Option(help="Keep the embedded places that no source covers.")] = True,
) -> None:
    """Build a gazetteer for --gazetteer from the embedded places and your own sources."""
    from resolver.build import build_gazetteer

    build_gazetteer(out, wof or (), geonames, embedded, addresses=addresses or ())


@app.command()
def download(
    country: Annotated[list[str], typer.Option(help="Two-letter ISO codes, such as fr,de.")],
    out: Annotated[Path, typer.Option(help="The folder to fill.")] = Path("gazetteer-sources"),
    wof_url: Annotated[str, typer.Option(envvar="WAYPOST_WOF_URL", help="Who's On First or a mirror.")] = _WOF_URL,
    geonames_url: Annotated[
        str, typer.Option(envvar="WAYPOST_GEONAMES_URL", help="GeoNames' postal files or a mirror.")
    ] = _GEONAMES_URL,
) -> None:
    """Download countries' Who's On First files, and GeoNames' full postcodes for GB, CA and NL."""
    from resolver.download import download_sources

    codes = " ".join(country).replace(",", " ").split()
    if not codes:
        raise typer.BadParameter("name at least one country, such as fr.", param_hint="--country")
    paths = download_sources(codes, out, wof_url, geonames_url)
    geonames = ["--geonames", str(out)] if any(path.suffix == ".zip" for path in paths) else []
    command = ["waypost", "gazetteer", "build", "--wof", str(out), *geonames, "--out", "gazetteer.sqlite"]
    typer.echo(f"Now build with: {shlex.join(command)}")


@app.command()
def info(
    file: Annotated[
        Path | None, typer.Argument(envvar="WAYPOST_GAZETTEER", help="A gazetteer; by default the embedded one.")
    ] = None,
) -> None:
    """Print a gazetteer's format version, sources, licences and counts."""
    from resolver.embedded import embedded_gazetteer
    from resolver.store.summary import summarise

    typer.echo(summarise(file or embedded_gazetteer()))


@app.command()
def reindex(file: Annotated[Path, typer.Argument(help="The gazetteer to renew in place.")]) -> None:
    """Renew the search tables of a gazetteer that another release built. Its sources are not needed."""
    from resolver.store import reindexing

    reindexing.reindex(file)


@app.command()
def pack(
    geonames: Annotated[Path, typer.Option(help="A folder of GeoNames files.")],
    out: Annotated[Path, typer.Option(help="The folder to write, resolver/data in a checkout.")],
) -> None:
    """Rebuild the compressed gazetteer that ships inside Waypost."""
    from resolver.pack import pack_embedded

    pack_embedded(geonames, out)
