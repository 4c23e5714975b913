"""`waypost serve`."""

from typing import Annotated

from typer import Option

from service.commands.settings import Device, Gazetteer, Model


def serve(
    host: Annotated[str, Option(envvar="WAYPOST_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="WAYPOST_PORT", min=0, max=65_535, help="The port to listen on.")] = 8000,
    workers: Annotated[int, Option(envvar="WAYPOST_WORKERS", min=1, help="Processes; each uses one core.")] = 1,
    device: Device = "auto",
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Serve the HTTP API."""
    from service import server

    server.serve(server.Settings(host, port, workers, device, model, gazetteer))
