"""What the dialects say of the server and its data."""

from importlib.metadata import version

from starlette.requests import Request

ENGINE = "Waypost"
VERSION = version("waypost")


def source_lines(request: Request) -> list[str]:
    return [f"{name}: {licence}" for name, licence in request.state.resolver.sources]


def attribution_url(request: Request) -> str:
    """The page lists the sources there. Their terms are too long to repeat in every result."""
    return f"{str(request.base_url).rstrip('/')}/#data"


def licence(request: Request) -> str:
    return f"Data sources and licences: {attribution_url(request)}"


def data_date(request: Request) -> str:
    return request.state.resolver.built_at.isoformat(timespec="seconds")
