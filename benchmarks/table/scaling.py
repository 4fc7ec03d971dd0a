"""A cubic's fit with ten times the points, the draws or the chains."""

import tracemalloc
from collections.abc import Callable, Iterator
from itertools import product

import metrofit
from benchmarks.options import Options
from benchmarks.peers.posterior import Noise
from benchmarks.points import cubic
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, timed

_USUAL = {"points": 1_000, "draws": 1_000, "chains": 4}
# Large, or fixed costs would hide the growth.
_TENFOLD = {"points": 1_000_000, "draws": 100_000, "chains": 200}
_SECONDS = 8  # after which no further round starts


def measure(options: Options) -> Iterator[Comparison]:
    for noise, (name, size) in product(("normal", "student"), _TENFOLD.items()):
        fits = [_fitter(options.seed, noise, **_USUAL | {name: n}) for n in (size, size // 10)]
        label, smaller = f"{size:,} {name}, {noise} noise", f"{size // 10:,} {name}"
        times = take_turns(options.rounds or 5, *map(timed, fits), seconds=_SECONDS)
        yield Comparison(f"{label}: ms", *times, smaller, at_most=12)
        yield Comparison(f"{label}: peak MB", *map(_peak_megabytes, fits), smaller, at_most=12)


def _fitter(
    points_seed: int, noise: Noise, points: int, draws: int, chains: int
) -> Callable[[int], metrofit.Fit]:
    sample = cubic(points_seed, points, noise)
    settings = {"degrees": [3], "noise": noise, "draws": draws, "chains": chains}
    return lambda seed: metrofit.fit(*sample, **settings, seed=seed)


def _peak_megabytes(fit: Callable[[int], metrofit.Fit]) -> float:
    """Return the most that a fit had allocated at once. Tracing is slow, so this is not timed."""
    tracemalloc.start()
    try:
        fit(0)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
