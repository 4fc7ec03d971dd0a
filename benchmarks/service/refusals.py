"""What it costs to refuse each limit, and how long a large request holds up the others."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx

from benchmarks.options import Options
from benchmarks.points import cubic
from benchmarks.programs import fresh_server
from benchmarks.rows import Row
from metrofit import limits
from tests.service.oversized import OVERSIZED
from tests.service.requests import LINE


def measure(options: Options) -> Iterator[Row]:
    with fresh_server() as server:
        fit, api = server.submit(LINE, wait=30), server.child("api")
        yield Row("The API's memory at rest, MB", api.memory_info().rss / 1e6)
        peak = 0.0
        for case in OVERSIZED:
            post = partial(server.client.post, case.path.format(fit["id"]), **case.make())
            seconds, memory = _while_polling(post, case.status, lambda: api.memory_info().rss / 1e6)
            peak = max(peak, *memory)
            yield Row(f"Refusing {case.name}, ms", 1e3 * seconds, at_most=1_000)
        yield Row("The API's peak memory meanwhile, MB", peak)

        def health() -> float:
            started = time.perf_counter()
            server.health()
            return 1e3 * (time.perf_counter() - started)

        sample = cubic(options.seed, limits.MAX_POINTS)
        places = sample.x[: limits.MAX_PREDICTIONS].tolist()
        for label, path, fields, status in (
            ("1,000,000 points", "", sample.request(), 202),
            ("100,000 predictions", f"/{fit['id']}/predict", {"x": places}, 200),
        ):
            post = partial(server.client.post, f"/api/fits{path}", content=json.dumps(fields))
            yield Row(
                f"Slowest /api/health during {label}, ms",
                max(_while_polling(post, status, health)[1]),
            )


def _while_polling(
    post: Callable[[], httpx.Response], status: int, poll: Callable[[], float]
) -> tuple[float, list[float]]:
    """Return the seconds that a request took, and what `poll` gave meanwhile."""
    with ThreadPoolExecutor(1) as thread:
        reply, figures = thread.submit(post), [poll()]
        while not reply.done():  # The client's timeout bounds this.
            time.sleep(0.005)
            figures.append(poll())
    assert reply.result().status_code == status
    return reply.result().elapsed.total_seconds(), figures
