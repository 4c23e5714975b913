"""`waypost serve`."""

import os
import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Any

from typer import BadParameter, Option

from service.api.settings import PATH_PREFIX, ApiSettings
from service.commands.settings import Device, Gazetteer, Model
from service.limits import MAX_QUEUED_BATCHES, MAX_QUEUED_SINGLES
from service.server.cpu_limit import default_workers
from service.server.settings import Settings

_DRAIN_SECONDS = 5
# Longer than the 60 seconds for which most balancers keep an idle connection, so that they close it first.
_KEEP_ALIVE_SECONDS = 75
_ORIGIN = r"\*|[a-z][a-z0-9+.-]*://[^/?#*\s]+"
_TILE_URL = r"(https?://|/)\S+"


def _variable(name: str) -> str:
    return f"WAYPOST_{name.upper().replace('-', '_')}"


def _option(name: str, meaning: str, **details: Any) -> Any:
    return Option(envvar=_variable(name), help=meaning, **details)


def serve(
    host: Annotated[str, _option("host", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _option("port", "The port to listen on.", min=0, max=65_535)] = 8000,
    workers: Annotated[
        int | None, _option("workers", "Processes; each uses one core.", min=1, show_default="the CPU limit, or 1")
    ] = None,
    device: Device = "auto",
    model: Model = None,
    gazetteer: Gazetteer = None,
    api_keys: Annotated[
        str | None, _option("api-keys", "Demand one of these keys, with commas between. Prefer the variable.")
    ] = None,
    cors_origins: Annotated[
        str, _option("cors-origins", "The sites whose pages may call the API, with commas between, or *.")
    ] = "",
    path_prefix: Annotated[str, _option("path-prefix", "The path that a proxy serves Waypost under, as /geo.")] = "",
    trusted_proxies: Annotated[
        str, _option("trusted-proxies", "The addresses or networks whose forwarded headers count, with commas between.")
    ] = "",
    drain_seconds: Annotated[
        int, _option("drain-seconds", "How long to go on serving after SIGTERM.", min=0)
    ] = _DRAIN_SECONDS,
    keep_alive_seconds: Annotated[
        int, _option("keep-alive-seconds", "How long to keep an idle connection.", min=1)
    ] = _KEEP_ALIVE_SECONDS,
    max_queue: Annotated[
        int, _option("max-queue", "The single requests that a worker holds before it answers 503.", min=1)
    ] = MAX_QUEUED_SINGLES,
    max_batch_queue: Annotated[
        int, _option("max-batch-queue", "The batches that a worker holds before it answers 503.", min=1)
    ] = MAX_QUEUED_BATCHES,
    access_log: Annotated[bool, _option("access-log", "Log each request's route, status and time.")] = True,
    tile_url: Annotated[
        str | None, _option("tile-url", "Map tiles for the page, as https://tiles.example/{z}/{x}/{y}.png.")
    ] = None,
) -> None:
    """Serve the HTTP API."""
    from service.server import serving

    api = ApiSettings(
        api_keys=_keys(api_keys),
        cors_origins=tuple(
            _matching("cors-origins", origin.lower().rstrip("/"), _ORIGIN, "https://example.com")
            for origin in _listed(cors_origins)
        ),
        path_prefix=_matching("path-prefix", path_prefix.rstrip("/"), PATH_PREFIX, "/geo"),
        trusted_proxies=tuple(map(_network, _listed(trusted_proxies))),
        max_queue=max_queue,
        max_batch_queue=max_batch_queue,
        access_log=access_log,
        tile_url=tile_url and _matching("tile-url", tile_url, _TILE_URL, "https://tiles.example/{z}/{x}/{y}.png"),
    )
    workers = workers or default_workers()
    serving.serve(Settings(host, port, workers, device, model, gazetteer, drain_seconds, keep_alive_seconds, api))


def _bad(name: str, reason: str) -> BadParameter:
    return BadParameter(reason, param_hint=f"--{name} or {_variable(name)}")


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _keys(text: str | None) -> tuple[str, ...]:
    keys = _listed(text or "")
    # More likely an empty secret or an unset shell variable than a wish to let everyone in.
    if not keys and (text is not None or _variable("api-keys") in os.environ):
        raise _bad("api-keys", "it is set, but has no key. To serve without keys, leave it unset.")
    return tuple(keys)


def _matching(name: str, text: str, pattern: str, example: str) -> str:
    if not re.fullmatch(pattern, text):
        raise _bad(name, f"{text!r} does not look like {example}")
    return text


def _network(text: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(text, strict=False)
    except ValueError:
        raise _bad("trusted-proxies", f"{text!r} is not an IP address, or a network such as 10.0.0.0/8") from None
