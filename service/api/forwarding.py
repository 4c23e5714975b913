"""Believes what a trusted proxy says about a request, and no one else."""

import re
from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address

from starlette.types import Scope

from service.api.settings import PATH_PREFIX

_PREFIX = re.compile(PATH_PREFIX)
# The id goes into the log, so it must be too plain to be an address.
_REQUEST_ID = re.compile(r"[A-Za-z0-9_.:=-]{1,64}")
_NAMES = frozenset([b"x-forwarded-for", b"x-forwarded-proto", b"x-forwarded-host", b"x-forwarded-prefix"])
_REQUEST_ID_NAME = b"x-request-id"
_LONGEST_ADDRESS = 45
_REMEMBERED_ADDRESSES = 1024


class Forwarding:
    def __init__(self, proxies: Sequence[IPv4Network | IPv6Network]) -> None:
        self._proxies = proxies
        self._is_proxy = lru_cache(_REMEMBERED_ADDRESSES)(self._look_up)

    def apply(self, scope: Scope) -> None:
        """Sets the client, scheme, host, root path and request id. A malformed header is ignored."""
        if not scope["client"] or not self._is_proxy(scope["client"][0]):
            return
        said: dict[bytes, list[str]] = {}
        for name, value in scope["headers"]:
            if name in _NAMES or name == _REQUEST_ID_NAME:
                said.setdefault(name, []).extend(value.decode("latin-1").split(","))
        # Each proxy adds to the end, so whatever comes before the first stranger may be forged.
        for hop in map(str.strip, reversed(said.get(b"x-forwarded-for", ()))):
            is_proxy = self._is_proxy(hop) if len(hop) <= _LONGEST_ADDRESS and "%" not in hop else None
            if is_proxy is not None:
                scope["client"] = hop, 0
            if not is_proxy:
                break
        last = {name: values[-1].strip() for name, values in said.items()}
        if (scheme := last.get(b"x-forwarded-proto")) in ("http", "https"):
            scope["scheme"] = scheme
        if host := last.get(b"x-forwarded-host"):
            others = [header for header in scope["headers"] if header[0] != b"host"]
            scope["headers"] = [(b"host", host.encode("latin-1")), *others]
        if (prefix := last.get(b"x-forwarded-prefix", "").rstrip("/")) and _PREFIX.fullmatch(prefix):
            scope["root_path"] = prefix
        if _REQUEST_ID.fullmatch(request_id := last.get(_REQUEST_ID_NAME, "")):
            scope["request_id"] = request_id

    def _look_up(self, text: str) -> bool | None:
        """None for a text that is no IP address."""
        try:
            address = ip_address(text)
        except ValueError:
            return None
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network for network in self._proxies)
