"""The Dist language's `mh`, against drawing and scoring one value at a time."""

from collections.abc import Iterator

import numpy as np

from benchmarks.options import Options
from benchmarks.rows import Row
from benchmarks.timing import take_turns, timed
from metrofit.arrays import LOG_2PI, Array
from metrofit.dist import linear, mh, points

_DATA = [(-2.0, -1.4), (-1.0, -0.1), (0.0, 0.4), (1.0, 1.3), (2.0, 1.9)]
_BURN_IN = 100
_KEPT = 100_000


def measure(options: Options) -> Iterator[Row]:
    ours, plain = np.array(_in_blocks(0)), _one_at_a_time(0)
    np.testing.assert_allclose(ours.mean(axis=1), plain.mean(axis=1), atol=0.03)
    np.testing.assert_allclose(ours.std(axis=1), plain.std(axis=1), rtol=0.05)
    fast, slow = take_turns(options.rounds or 9, timed(_in_blocks), timed(_one_at_a_time))
    yield Row("100,000 draws: time one at a time / time of mh", slow / fast, at_least=50)


def _in_blocks(seed: int) -> tuple[Array, Array]:
    return mh(_BURN_IN, _KEPT, points(_DATA, linear)).sample(seed=seed)


def _one_at_a_time(seed: int) -> Array:
    """Run the same chain with one numpy evaluation a step. Returns (2, kept)."""
    rng = np.random.default_rng(seed)
    x, y = np.transpose(_DATA)

    def propose() -> tuple[tuple[float, float], float]:
        a, b = rng.normal(), rng.normal()
        return (a, b), -0.5 * (np.sum((a * x + b - y) ** 2) + len(x) * LOG_2PI)

    line, log_weight = propose()
    chain = []
    for _ in range(_BURN_IN + _KEPT):
        proposal, proposed = propose()
        if proposed + rng.standard_exponential() > log_weight:
            line, log_weight = proposal, proposed
        chain.append(line)
    return np.transpose(chain[_BURN_IN:])
