"""How far a written curve may stray from the fitted one."""

from typing import NamedTuple

import numpy as np

from metrofit.arrays import EPS, Array
from metrofit.results.posterior import Posterior

_PLACES = 129
_CURVES = 64


class Yardstick(NamedTuple):
    x: Array
    y: Array  # the fitted curve
    span: float
    sd: Array | float  # of the curve

    @classmethod
    def of(cls, posterior: Posterior) -> "Yardstick":
        curve, estimate = posterior.curve, posterior.estimate
        x = curve.domain.grid(_PLACES)
        defined = np.isfinite(y := curve.evaluate(estimate, x))
        x, y, sd = x[defined], y[defined], np.zeros(defined.sum())
        if posterior.has_intervals:
            some = (
                posterior.thin(max(_CURVES, len(posterior.sigma)))
                .offsets.reshape(-1, len(estimate))
                .astype(np.float64)
            )
            curves = curve.departures(estimate, some, x)
            # By the mean distance, which heavy tails inflate less than they do an sd.
            sd = 1.25 * np.abs(curves - curves.mean(axis=1, keepdims=True)).mean(axis=1)
        # Across a gap in x the curve may swing far wider than the points do.
        span = min(float(np.ptp(y)), 2 * curve.y_scale) if len(y) else 0.0
        return cls(x, y, span, np.where(np.isfinite(sd), sd, 0))

    def loss(self, heights: Array) -> Array:
        """Return how far heights at `x` are off, beyond the rounding of y itself."""
        return np.asarray(np.abs(heights - self.y) - 4 * EPS * np.abs(self.y).max(initial=0))

    @property
    def pasted(self) -> float:
        return 1e-10 * self.span

    @property
    def typeset(self) -> float:
        return 1e-8 * self.span

    @property
    def read(self) -> Array | float:
        return self.pasted + 0.07 * self.sd
