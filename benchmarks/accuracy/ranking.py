"""How often the true model ranks first among every preset and degrees 0 to 5, against BIC."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import metrofit
from benchmarks.accuracy.laws import LAWS, measure_law
from benchmarks.accuracy.simulation import generators
from benchmarks.options import Options
from benchmarks.rows import Share
from metrofit.arrays import Array

_POINTS = 25


def measure(_: Options) -> Iterator[Share]:
    for label, truths in {"A preset": [*LAWS] * 5, "A line": ["line"] * 40}.items():
        ours, bic = mark(truths)
        yield Share(f"{label}: first by metrofit", ours)
        yield Share(f"{label}: first by BIC", bic)
        yield Share(f"{label}: metrofit's lead", ours - bic, at_least=0)


def mark(truths: list[str]) -> Array:
    """Return (2, trials): whether metrofit ranked each truth first, and whether BIC did."""
    marks = []
    for truth, rng in zip(truths, generators(len(truths), _POINTS), strict=True):
        x, y = _line(rng) if truth == "line" else measure_law(rng, truth, _POINTS)[:2]
        result = metrofit.fit(
            x, y, formulas=[*LAWS], degrees=range(6), noise="normal", seed=int(rng.integers(2**32))
        ).result
        by_bic = min(
            result.models,
            key=lambda m: _POINTS * math.log(m.sse) + len(m.parameters) * math.log(_POINTS),
        )
        wanted = "degree-1" if truth == "line" else truth
        marks.append([wanted in (m.name, m.preset) for m in (result.best_model, by_bic)])
    return np.array(marks, dtype=float).T


def _line(rng: Generator) -> tuple[Array, Array]:
    x = np.linspace(0.1, 10, _POINTS)
    return x, rng.normal(rng.uniform(-5, 5) + rng.uniform(0.5, 2) * x, rng.uniform(0.1, 1))
