"""The endpoints that a load balancer or an orchestrator polls."""

from fastapi import APIRouter, Request, Response

from service.answers import Health, Readiness
from service.api.openapi import describe
from service.api.wire import JsonResponse

router = APIRouter(tags=["Probes"])


@router.head("/health", include_in_schema=False)
@router.get("/health", **describe("health", Health))
async def health() -> Response:
    """Answers as long as the process is alive."""
    return JsonResponse(Health(status="ok"))


@router.head("/ready", include_in_schema=False)
@router.get("/ready", **describe("ready", Readiness))
async def ready(request: Request) -> Response:
    """Answers once requests can be served. The port opens only when the model and the gazetteer are loaded."""
    return JsonResponse(Readiness(status="ready", device=request.state.parser.device))
