"""The settings that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from service.loading import DeviceName

Device = Annotated[
    DeviceName, Option(envvar="WAYPOST_DEVICE", help="Where the model runs. auto takes a GPU if one works.")
]
Model = Annotated[
    Path | None, Option(envvar="WAYPOST_MODEL", metavar="DIR", help="A model bundle to use instead of the shipped one.")
]
Gazetteer = Annotated[
    Path | None,
    Option(envvar="WAYPOST_GAZETTEER", metavar="FILE", help="A gazetteer to use instead of the embedded one."),
]
