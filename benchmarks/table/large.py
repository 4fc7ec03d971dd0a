"""The default fit of 1,000,000 points."""

import resource
import sys
from collections.abc import Iterator

import numpy as np

import metrofit
from benchmarks.options import Options
from benchmarks.points import Scatter, cubic
from benchmarks.programs import fresh_processes
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed
from metrofit.limits import MAX_POINTS

_SECONDS = 15  # after which no further round starts


def measure(options: Options) -> Iterator[Comparison]:
    yield from _compare("Clean points", "normal", options)
    yield from _compare("1 point in 1,000 wild", "wild", options)


def _compare(label: str, scatter: Scatter, options: Options) -> Iterator[Comparison]:
    x, y = cubic(options.seed, MAX_POINTS, scatter)
    centred = x / 5 - 1  # or polyfit warns of its conditioning
    ours, polyfit = take_turns(
        options.rounds or 7,
        timed(lambda seed: metrofit.fit(x, y, seed=seed)),
        timed(lambda _: np.polyfit(centred, y, 20)),
        seconds=_SECONDS,
    )
    yield Comparison(f"{label}: ms", ours, polyfit, "polyfit, degree 20", at_most=3)
    with fresh_processes(1) as process:
        peak = process.apply(_peak_megabytes, (options.seed, scatter))
    yield Comparison(f"{label}: peak MB", peak, 1_000, "allowed", at_most=1)


def _peak_megabytes(seed: int, scatter: Scatter) -> float:
    """Make the points and fit them, and return this process's peak resident memory."""
    metrofit.fit(*cubic(seed, MAX_POINTS, scatter), seed=1)
    unit = 1 if sys.platform == "darwin" else 1_024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
