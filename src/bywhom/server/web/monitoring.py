"""Health, and prometheus_metrics for Prometheus. Neither says anything of what is stored."""

import anyio
from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from bywhom.base.errors import BywhomError
from bywhom.server.jobs.uploads import UPLOAD
from bywhom.server.session_pool import SessionPool
from bywhom.server.web.replies import reply

HEALTH = "/health"


class Metrics:
    def __init__(self, pool: SessionPool) -> None:
        self.registry = registry = CollectorRegistry()
        self._requests = Counter("bywhom_requests", "Requests answered", ["route", "status"], registry=registry)
        self._seconds = Histogram("bywhom_request_seconds", "How long they took", ["route"], registry=registry)
        waiting = Gauge("bywhom_uploads_waiting", "Uploads that are not yet read", registry=registry)
        waiting.set_function(lambda: pool.accounts.queue.count_open(UPLOAD))
        ProcessCollector(registry=registry)

    def note(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)


def _is_healthy(pool: SessionPool) -> bool:
    try:
        pool.storage.require()
        return pool.storage.is_writable()
    except BywhomError:
        return False


def add_routes(public: APIRouter, guarded: APIRouter, pool: SessionPool, metrics: Metrics) -> None:
    own_thread = anyio.CapacityLimiter(1)

    @public.get(HEALTH, operation_id="health", tags=["monitoring"], responses={503: {"description": "It cannot"}})
    async def health() -> Response:
        """Whether the store can be used. It needs no token, and waits for no other request."""
        healthy = await anyio.to_thread.run_sync(_is_healthy, pool, limiter=own_thread)
        return reply({"healthy": healthy}, 200 if healthy else 503)

    @guarded.get("/metrics", operation_id="metrics", tags=["monitoring"], response_class=PlainTextResponse)
    def prometheus_metrics() -> Response:
        """In Prometheus's text format."""
        return PlainTextResponse(generate_latest(metrics.registry), media_type="text/plain; version=0.0.4")
