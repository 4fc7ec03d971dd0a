"""What an error in x does to a curve's height: it shifts its mean, and adds to its variance.

Both follow from the curve at x and at √3 errors to each side, by Gauss-Hermite quadrature. That is
exact for a quadratic. The slope alone would miss that a bend lifts or lowers every point near it,
which no number of points averages out.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from metrofit.arrays import Array
from metrofit.models.polynomial import Domain


class Blur(NamedTuple):
    below: Array  # (points,): the places beside x
    above: Array
    gain: Array  # x's error, over the distance between those

    @classmethod
    def of(cls, x: Array, sd: Array, domain: Domain) -> "Blur":
        reach = (math.sqrt(3) * sd).clip(domain.nudge, domain.half_range)
        return cls(x - reach, x + reach, sd / reach / 2)

    def keeping_to(self, curve: Callable[[Array], Array], x: Array, nudged: Array) -> "Blur":
        """Use only the slope, from x to `nudged`, where a pole, a step or an end is too near."""
        below, at, above = curve(self.below), curve(x), curve(self.above)
        bend, outer = below - 2 * at + above, curve(2 * self.below - x) + curve(2 * self.above - x)
        smooth = np.abs(outer - 2 * at - 4 * bend) <= np.abs(bend) + np.abs(above - below) / 2
        slope_only = x, nudged, self.gain * (self.above - self.below) / (nudged - x)
        return Blur(*np.where(smooth, self, slope_only))

    def apply(self, curve: Callable[[Array], Array], x: Array, rows: slice) -> tuple[Array, Array]:
        """Return the means (..., points), and tilts (2, ..., points) whose squares add variance."""
        below, at, above = curve(self.below[rows]), curve(x[rows]), curve(self.above[rows])
        lift = (below - at + (above - at)) / 6
        return at + lift, np.stack([(above - below) * self.gain[rows], math.sqrt(2) * lift])
