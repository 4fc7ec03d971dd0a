"""From submitting the default fit to its first trace event, in ms."""

import time
from collections.abc import Iterator
from functools import partial

from benchmarks.options import Options
from benchmarks.peers.empty_task import empty_task
from benchmarks.points import Sample, cubic
from benchmarks.programs import fresh_server
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed
from tests.harness import Server


def measure(options: Options) -> Iterator[Comparison]:
    sample = cubic(options.seed, 100)
    with fresh_server() as server, empty_task() as round_trip:
        first, empty = take_turns(
            options.rounds or 41,
            partial(_first_trace, server, sample),
            timed(lambda _: round_trip()),
        )
    yield Comparison("100 points", first, empty, "empty Celery task", at_most=3)


def _first_trace(server: Server, sample: Sample, seed: int) -> float:
    """Submit and then open the stream, as the page does, and follow it to its end."""
    started = time.perf_counter()
    events = server.events(server.submit(sample.request(seed=seed)))
    arrivals = [time.perf_counter() for _, kind, _ in events if kind == "progress"]
    return 1_000 * (arrivals[0] - started)
