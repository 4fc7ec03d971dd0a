"""What the default, `noise="auto"`, costs over `noise="normal"` on clean points."""

from collections.abc import Iterator

import metrofit
from benchmarks.options import Options
from benchmarks.points import Sample, cubic
from benchmarks.rows import Row
from benchmarks.timing import take_turns, timed
from metrofit.limits import MAX_POINTS


def measure(options: Options) -> Iterator[Row]:
    yield from _compare(cubic(options.seed, 100), options.rounds or 31)
    yield from _compare(cubic(options.seed, MAX_POINTS), options.rounds or 7)


def _compare(sample: Sample, rounds: int) -> Iterator[Row]:
    x, y = sample
    name = f"{len(x):,} points"
    auto, normal = take_turns(
        rounds,
        timed(lambda seed: metrofit.fit(x, y, seed=seed)),
        timed(lambda seed: metrofit.fit(x, y, noise="normal", seed=seed)),
    )
    yield Row(f"{name}: auto, ms", auto)
    yield Row(f"{name}: normal, ms", normal)
    yield Row(f"{name}: auto / normal", auto / normal, at_most=1.5)
