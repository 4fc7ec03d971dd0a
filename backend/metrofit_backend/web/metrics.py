"""Prometheus metrics. Each API process counts its requests, and reads the store when asked."""

import time

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metrofit_worker.store.capacity import Census

_METHODS = ("GET", "HEAD", "POST", "DELETE")

_registry = CollectorRegistry()
ProcessCollector(registry=_registry)
_requests = Histogram(
    "metrofit_request_seconds",
    "Time until a reply starts.",
    ["method", "route", "status"],
    buckets=(0.01, 0.05, 0.1, 0.25, 1, 5, 30),
    registry=_registry,
)
_gauges = {
    name: Gauge(f"metrofit_{name}", description, registry=_registry)
    for name, description in {
        "workers": "Worker processes.",
        "open_fits": "Fits that are queued or running.",
        "stored_fits": "Fits in the store.",
        "store_bytes": "Redis's memory in use.",
        "store_limit_bytes": "Redis's maxmemory, or 0 if it has none.",
    }.items()
}


def exposition(census: Census) -> bytes:
    for name, value in census._asdict().items():
        _gauges[name].set(value)
    return generate_latest(_registry)


class Timer:
    """Times each request under its route's name, since its path would give a fit's id away."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_timed(message: Message) -> None:
            if message["type"] == "http.response.start":
                method = scope["method"] if scope["method"] in _METHODS else "other"
                route = getattr(scope.get("route"), "name", None) or "other"
                seconds = time.perf_counter() - started
                _requests.labels(method, route, message["status"]).observe(seconds)
            await send(message)

        await self.app(scope, receive, send_timed)
