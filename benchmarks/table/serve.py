"""From starting `metrofit serve` until it says that it is ready, in ms."""

import time
from collections.abc import Iterator

from benchmarks.options import Options
from benchmarks.peers.scipy_import import IMPORT, time_import
from benchmarks.programs import fresh_server
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns


def measure(options: Options) -> Iterator[Comparison]:
    ours, theirs = take_turns(options.rounds or 5, _until_ready, time_import)
    yield Comparison("Two workers and an empty store", ours, theirs, IMPORT, at_most=4)


def _until_ready(_: int) -> float:
    started = time.perf_counter()
    with fresh_server():
        return 1_000 * (time.perf_counter() - started)
