"""The routes that the application mounts."""

from fastapi import APIRouter

from service.dialects import addok_csv, libpostal, nominatim, pelias, photon

# addok_csv adds the uploads to the rest of its dialect.
_DIALECTS = addok_csv.dialect, libpostal.dialect, nominatim.dialect, pelias.dialect, photon.dialect

router = APIRouter(routes=[route for dialect in _DIALECTS for route in dialect.routes()])
