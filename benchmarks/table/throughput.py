"""Default fits per second over REST, with two workers."""

from collections.abc import Iterator
from functools import partial
from multiprocessing.pool import ThreadPool

import metrofit
from benchmarks.options import Options
from benchmarks.points import Sample, cubic
from benchmarks.programs import fit_over_rest, fresh_processes, fresh_server
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed

_FITS = 60  # in a round
_CLIENTS = 4  # enough that no worker waits for one


def measure(options: Options) -> Iterator[Comparison]:
    sample, seeds = cubic(options.seed, 100), range(_FITS)
    with fresh_server() as server, ThreadPool(_CLIENTS) as clients, fresh_processes(2) as callers:
        times = take_turns(
            options.rounds or 5,
            timed(lambda _: clients.map(partial(fit_over_rest, server, sample), seeds, 1)),
            timed(lambda _: callers.map(partial(_fit, sample), seeds, 1)),
        )
    rest, calls = 1_000 * _FITS / times
    yield Comparison("100 points", rest, calls, "two processes", at_least=0.6)


def _fit(sample: Sample, seed: int) -> None:
    """Return nothing, so that no time goes on sending the fit between processes."""
    metrofit.fit(*sample, seed=seed)
