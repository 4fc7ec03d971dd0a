"""Microseconds a step of the classic walk, against a loop with one numpy evaluation a step."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

import metrofit
from benchmarks.options import Options
from benchmarks.points import Sample, cubic
from benchmarks.rows import Row
from benchmarks.timing import take_turns, timed

_STEPS = 500_000


def measure(options: Options) -> Iterator[Row]:
    sample = cubic(options.seed, 100)
    for degree in (1, 5):
        contenders = (timed(partial(walk, sample, degree)) for walk in (_ours, _plain_loop))
        ours, plain = take_turns(options.rounds or 3, *contenders) * 1_000 / _STEPS
        yield Row(f"degree {degree}: metrofit, the whole fit call", ours)
        yield Row(f"degree {degree}: the plain loop", plain)
        yield Row(f"degree {degree}: the plain loop / metrofit", plain / ours, at_least=5)


def _ours(sample: Sample, degree: int, seed: int) -> None:
    settings = {"sampler": "classic", "degrees": [degree], "chains": 1, "draws": _STEPS}
    metrofit.fit(sample.x, sample.y, **settings, seed=seed)


def _plain_loop(sample: Sample, degree: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    columns = np.vander(sample.x, degree + 1) * 5.0 ** np.arange(degree + 1)
    theta, error, errors = np.zeros(degree + 1), sample.y @ sample.y, np.empty(_STEPS)
    for step in range(_STEPS):
        proposal = theta + rng.normal(0, 0.002, degree + 1)
        residuals = sample.y - columns @ proposal
        proposed = residuals @ residuals
        if math.log(1 - rng.random()) < (error - proposed) / 8:
            theta, error = proposal, proposed
        errors[step] = error
