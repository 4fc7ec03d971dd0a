"""Whether the service can take fits, and how busy it is."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from metrofit_backend.web import metrics
from metrofit_backend.web.deps import TOKEN, CurrentService
from metrofit_backend.web.examples import replies

router = APIRouter(tags=["service"], dependencies=TOKEN)


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    workers: int = Field(description="Worker processes. With none, fits stay queued.")
    open_fits: int = Field(description="Fits that are queued or running.")


@router.get("/api/health", responses=replies({"status": "ok", "workers": 2, "open_fits": 0}, 401))
async def read_health(service: CurrentService) -> Health:
    """Count the workers and the open fits."""
    census = await service.capacity.census()
    return Health(workers=census.workers, open_fits=census.open_fits)


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    responses=replies("metrofit_workers 2.0\n", 401, media_type="text/plain"),
)
async def read_metrics(service: CurrentService) -> PlainTextResponse:
    """Give the same and more, for Prometheus."""
    content = metrics.exposition(await service.capacity.census())
    return PlainTextResponse(content, media_type=CONTENT_TYPE_LATEST)
