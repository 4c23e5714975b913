"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ConfigName = Annotated[str, typer.Option("--config", help="A TOML file, or one of: tiny, small, shipped, large.")]
DataFolder = Annotated[Path, typer.Option(help="The folder that the config's source paths start from.")]
