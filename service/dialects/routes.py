"""The routes that the application mounts."""

from fastapi import APIRouter

router = APIRouter(include_in_schema=False)
