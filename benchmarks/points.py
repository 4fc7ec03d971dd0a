"""The points that the benchmarks fit. The seed chooses the cubic, as well as x and the noise."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.polynomial import Legendre

from metrofit.arrays import Array

Scatter = Literal["normal", "student", "proportional", "wild", "in x too"]

DECAY = "A*exp(-x/tau) + c"
Y_NOISE, X_NOISE = 0.5, 0.05  # standard deviations

_DOMAIN = (0, 10)
_WILD_EVERY = 1_000
_WILD = (10, 30)  # how far off a wild point is, in standard deviations


class Sample(NamedTuple):
    x: Array
    y: Array

    def request(self, **settings: Any) -> dict[str, Any]:
        """Return the JSON that asks for a fit of these points."""
        return {"x": self.x.tolist(), "y": self.y.tolist(), **settings}

    def save(self, folder: str | Path) -> Path:
        """Write a CSV file with every digit, and return its path."""
        path = Path(folder) / "points.csv"
        np.savetxt(path, np.column_stack(self), "%.17g", ",", header="x,y", comments="")
        return path


def cubic(seed: int, count: int, scatter: Scatter = "normal") -> Sample:
    """Scatter points about a cubic that stays between 1 and 9, with a bend that 100 points show."""
    rng = np.random.default_rng(seed)
    bend = rng.choice([-1, 1]) * rng.uniform(1, 2)
    curve = Legendre([5, *rng.uniform(-1, 1, 2), bend], _DOMAIN)
    x = rng.uniform(*_DOMAIN, count)
    noise = rng.standard_t(4, count) if scatter == "student" else rng.standard_normal(count)
    heights = curve(x)
    if scatter == "proportional":
        noise *= heights / heights.mean()
    elif scatter == "wild":
        wild = noise[::_WILD_EVERY]
        wild[:] = np.sign(wild) * rng.uniform(*_WILD, len(wild))
    elif scatter == "in x too":
        x += rng.normal(0, X_NOISE, count)
    return Sample(x, heights + Y_NOISE * noise)


def decay(seed: int, count: int) -> Sample:
    """Scatter evenly spaced points about a curve of the form `DECAY`."""
    x = np.linspace(*_DOMAIN, count)
    return Sample(x, np.random.default_rng(seed).normal(3 * np.exp(-x / 2) + 1, 0.1))
