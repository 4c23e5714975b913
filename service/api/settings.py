"""What an operator may choose about the HTTP API."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network

from service.limits import MAX_QUEUED_BATCHES, MAX_QUEUED_SINGLES

# Only characters that need no escaping in a URL, a header or a page.
PATH_PREFIX = r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*"


@dataclass(frozen=True)
class ApiSettings:
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    cors_origins: tuple[str, ...] = ()
    path_prefix: str = ""
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    max_queue: int = MAX_QUEUED_SINGLES
    max_batch_queue: int = MAX_QUEUED_BATCHES
    access_log: bool = True
    tile_url: str | None = None
