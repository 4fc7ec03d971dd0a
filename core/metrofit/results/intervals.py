"""From draws to what is said of them: a mean, a spread and a central interval."""

import numpy as np

from metrofit.arrays import Array, finite
from metrofit.results.schema import Estimate


def describe(estimates: Array, origins: Array, offsets: Array, level: float) -> list[Estimate]:
    """Summarise quantities whose draws are `origins` plus `offsets` (quantities, draws)."""
    units = np.abs(offsets).max(axis=1)  # so that squares neither overflow nor underflow
    units[units == 0] = 1
    scaled = offsets / units[:, None]
    mean, sd = origins + units * scaled.mean(axis=1), units * scaled.std(axis=1)
    low, high = (origins + units * end for end in interval(scaled, level))
    return [
        Estimate(**dict(zip(Estimate.model_fields, map(finite, row), strict=True)))
        for row in zip(estimates, mean, sd, low, high, strict=True)
    ]


def interval(draws: Array, level: float) -> tuple[Array, Array]:
    """Return the central interval of each row of draws (rows, draws), which it reorders."""
    last = draws.shape[1] - 1
    inset, fraction = divmod((1 - level) / 2 * last, 1)
    inner = min(int(inset) + 1, last)
    # numpy vectorises a partition at one place but not at several, which numpy.quantile asks for.
    draws.partition(inner)
    low = (1 - fraction) * draws[:, : inner or 1].max(axis=1) + fraction * draws[:, inner]
    draws.partition(last - inner)
    high = (1 - fraction) * draws[:, -inner:].min(axis=1) + fraction * draws[:, last - inner]
    return low, high
