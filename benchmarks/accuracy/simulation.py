"""Measurements of a curve that is known, so that a fit's answers can be marked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.polynomial import Legendre
from numpy.random import Generator

from metrofit.arrays import Array

DOMAIN = (0, 10)
HIGHEST_DEGREE = 4

_NOISE = (0.02, 0.5)  # its range, where each of a curve's terms is about 1
_WILD = (5, 30)  # how far off a wild point is, in standard deviations


@dataclass(frozen=True)
class Trial:
    """Points around a curve. With `bars`, the noise grows fourfold along x and a fit is told it."""

    curve: Legendre
    sigma: float
    bars: bool
    x: Array
    y: Array

    @classmethod
    def of(cls, rng: Generator, curve: Legendre, x: Array, *, bars: bool = False) -> Self:
        unread = cls(curve, float(np.exp(rng.uniform(*np.log(_NOISE)))), bars, x, curve(x))
        return replace(unread, y=unread.read(rng, x))

    def noise(self, x: Array) -> Array:
        growth = np.interp(x, DOMAIN, (0.4, 1.6)) if self.bars else np.ones(len(x))
        return self.sigma * growth

    def read(self, rng: Generator, x: Array) -> Array:
        """Measure afresh."""
        return rng.normal(self.curve(x), self.noise(x))

    def with_wild_points(self, rng: Generator, share: float) -> Self:
        """Throw each point far up or down, with this probability."""
        count = len(self.x)
        distance = rng.uniform(*_WILD, count) * (rng.random(count) < share)
        return self.displaced(rng, distance)

    def displaced(self, rng: Generator, distance: Array) -> Self:
        """Put points this many standard deviations off the curve. At 0 a point stays as it is."""
        moved = self.curve(self.x) + rng.choice([-1, 1], len(self.x)) * distance * self.noise(
            self.x
        )
        return replace(self, y=np.where(distance > 0, moved, self.y))

    def fields(self, rng: Generator) -> dict[str, Any]:
        """Return the request that a user would make, with every setting at its default."""
        y_error = self.noise(self.x) if self.bars else None
        return {"x": self.x, "y": self.y, "y_error": y_error, "seed": int(rng.integers(2**32))}


def generators(count: int, *key: int) -> Iterator[Generator]:
    """Seed each trial on its own, so that a short run repeats the start of a long one."""
    return (np.random.default_rng([*key, index]) for index in range(count))


def any_curve(rng: Generator) -> Legendre:
    """Draw a degree, and standard normal coefficients. The last may be too small to see."""
    return Legendre(rng.standard_normal(1 + rng.integers(HIGHEST_DEGREE + 1)), DOMAIN)


def line(rng: Generator) -> Legendre:
    return Legendre(rng.standard_normal(2), DOMAIN)


def calibration_curve(rng: Generator) -> Legendre:
    """Draw a line, a quadratic or a cubic that rises all the way."""
    return Legendre([0, 3, *rng.uniform(-0.3, 0.3, rng.integers(3))], DOMAIN)


def scattered_x(rng: Generator, count: int) -> Array:
    return np.sort(rng.uniform(*DOMAIN, count))


def even_x(count: int) -> Array:
    return np.linspace(*DOMAIN, count)


def bunched_x(rng: Generator, count: int) -> Array:
    return rng.normal(np.mean(DOMAIN), np.ptp(DOMAIN) / 5, count)


def skewed_x(rng: Generator, count: int) -> Array:
    return np.ptp(DOMAIN) * rng.beta(1, 4, count)


def levels_of_x(rng: Generator, count: int) -> Array:
    return rng.choice(even_x(6), count)
