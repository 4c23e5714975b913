"""The endpoints that a load balancer, an orchestrator or Prometheus polls."""

from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from service.answers import Health, Readiness
from service.api.openapi import describe
from service.api.wire import JsonResponse
from service.api.work import work_of

router = APIRouter(tags=["Probes"])


@router.head("/health", include_in_schema=False)
@router.get("/health", **describe("health", Health))
async def health(request: Request) -> Response:
    """Answers as long as the process is alive."""
    return JsonResponse(Health(status="ok"))


@router.head("/ready", include_in_schema=False)
@router.get("/ready", **describe("ready", Readiness))
async def ready(request: Request) -> Response:
    """Answers once the model and the gazetteer are loaded, and with 503 from when the server is told to stop."""
    if work_of(request).is_draining:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "The server is shutting down.")
    return JsonResponse(Readiness(status="ready", device=request.state.parser.device))


@router.get("/metrics", include_in_schema=False)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(work_of(request).metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)
