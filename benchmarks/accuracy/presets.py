"""Every preset with no start values, on x and y in units from 1e-9 to 1e9."""

from collections.abc import Iterator

import numpy as np

import metrofit
from benchmarks.accuracy.laws import LAWS, measure_law
from benchmarks.accuracy.simulation import generators
from benchmarks.options import Options
from benchmarks.rows import Share
from metrofit.arrays import Array

_FITS = 120  # of each preset


def measure(_: Options) -> Iterator[Share]:
    marked = {name: mark(name, _FITS) for name in LAWS}
    marked["All"] = {
        key: np.concatenate([marks[key] for marks in marked.values()]) for key in marked["sine"]
    }
    for name, marks in marked.items():
        yield Share(f"{name}: optimum reached", marks["optimum"], at_least=0.95)
        yield Share("  intervals that hold the truth", marks["held"], at_least=0.9, at_most=0.98)
        yield Share("  trusted", marks["trusted"])


def mark(name: str, fits: int) -> dict[str, Array]:
    """Fit simulated points with every setting at its default but the noise."""
    marks = []
    for rng in generators(fits, list(LAWS).index(name)):
        x, y, truth, least = measure_law(rng, name, int(rng.integers(20, 100)), decades=9)
        seed = int(rng.integers(2**32))
        result = metrofit.fit(x, y, formulas=[name], noise="normal", seed=seed).result
        model = result.best_model
        held = [p.low is not None and p.low <= truth[p.name] <= p.high for p in model.parameters]
        marks.append((model.sse <= least * (1 + 1e-6), np.mean(held), result.verdict == "trusted"))
    return dict(zip(("optimum", "held", "trusted"), np.transpose(marks), strict=True))
