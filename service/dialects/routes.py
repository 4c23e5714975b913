"""The routes that the application mounts."""

from fastapi import APIRouter

from service.dialects import addok, libpostal, nominatim, pelias, photon

_DIALECTS = addok.dialect, libpostal.dialect, nominatim.dialect, pelias.dialect, photon.dialect

router = APIRouter(routes=[route for dialect in _DIALECTS for route in dialect.routes()])
