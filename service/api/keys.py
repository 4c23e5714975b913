"""API keys, wherever the clients of Waypost and of other geocoders put them."""

from collections.abc import Iterable
from hashlib import sha256
from http import HTTPStatus
from urllib.parse import unquote_to_bytes

from starlette.exceptions import HTTPException
from starlette.types import Scope

_QUERY_NAMES = (b"api_key", b"key")
_ADVICE = "Send it as `Authorization: Bearer KEY`, as `X-API-Key: KEY`, or as `api_key=KEY` in the URL."


def take_query_keys(scope: Scope) -> list[bytes]:
    """Removes them from the query string, so that no route refuses or echoes one."""
    if b"key" not in scope["query_string"]:
        return []
    keys, others = [], []
    for field in scope["query_string"].split(b"&"):
        name, _, value = field.partition(b"=")
        if name in _QUERY_NAMES:
            keys.append(unquote_to_bytes(value))
        else:
            others.append(field)
    scope["query_string"] = b"&".join(others)
    return keys


class ApiKeys:
    """Compares digests, so the time that a comparison takes says nothing about a key."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._digests = frozenset(sha256(key.encode()).digest() for key in keys)

    def check(self, scope: Scope, query_keys: list[bytes]) -> None:
        """Raises an `HTTPException` unless the request has a known key."""
        offered = list(query_keys)
        for name, value in scope["headers"]:
            if name == b"x-api-key":
                offered.append(value)
            elif name == b"authorization":
                scheme, _, key = value.partition(b" ")
                if scheme.lower() == b"bearer":
                    offered.append(key.strip())
        if self._digests.isdisjoint(sha256(key).digest() for key in offered):
            detail = "The API key is not known." if offered else f"This server needs an API key. {_ADVICE}"
            raise HTTPException(HTTPStatus.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})
