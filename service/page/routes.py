"""Serves the page at `/`, and its files under `/page`."""

import mimetypes
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

from service.dialects.credits import source_lines

_FOLDER = Path(__file__).parent
_PAGE = Template((_FOLDER / "index.html").read_text(encoding="utf-8"))
# Behind a proxy that strips a prefix, only the browser knows that relative URLs need a slash after it.
_ADD_SLASH = 'if (!location.pathname.endsWith("/")) location.replace(location.origin + location.pathname + "/");'
_POLICY = (
    "default-src 'none'; connect-src 'self'; style-src 'self'; base-uri 'none'; form-action 'none'; "
    f"script-src 'self' 'sha256-{b64encode(sha256(_ADD_SLASH.encode()).digest()).decode()}'; "
    # Leaflet ends a tile's download by giving it a blank data URL.
    "frame-ancestors 'self'; img-src 'self' data:"
)
# Without `no-cache`, a browser may mix the files of two releases.
_HEADERS = {"Cache-Control": "no-cache", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
_TILE_ORIGIN = re.compile(r"(?:(https?://)|//)(?:([^/.]*\{s\}[^/.]*)(?=\.))?([A-Za-z0-9.:-]+)/")

# Windows may call scripts plain text, and browsers then refuse them.
mimetypes.add_type("text/javascript", ".js")


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(_HEADERS)
        return response


router = APIRouter(include_in_schema=False)
router.mount("/page", GZipMiddleware(_Files(directory=_FOLDER / "static"), compresslevel=1))


@router.api_route("/", methods=["GET", "HEAD"])
async def page(request: Request) -> Response:
    tile_url = request.state.tile_url or ""
    sources = "".join(f"<li>{escape(line)}</li>" for line in source_lines(request))
    html = _PAGE.substitute(add_slash=_ADD_SLASH, tile_url=escape(tile_url), sources=sources)
    return HTMLResponse(html, headers=_HEADERS | {"Content-Security-Policy": _POLICY + _tile_source(tile_url)})


def _tile_source(tile_url: str) -> str:
    """The tiles' origin for the policy, with a wildcard for Leaflet's `{s}`. A path alone is on our own origin."""
    origin = _TILE_ORIGIN.match(tile_url)
    return f" {origin[1] or ''}{'*' if origin[2] else ''}{origin[3]}" if origin else ""
