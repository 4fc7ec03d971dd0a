"""A polynomial in raw powers of x, under normal noise of a given size and with no prior.

This is the likelihood of the classic walk and of sampling from the prior. Its error is a quadratic
in the state, so these samplers too take a step in a time that does not depend on the points.
"""

import math
from collections.abc import Mapping

import numpy as np

from metrofit.arrays import LOG_2PI, Array
from metrofit.models.base import Score
from metrofit.models.curve import change_to
from metrofit.models.noise import Noise
from metrofit.models.polynomial import Polynomial
from metrofit.models.projection import Projection

_CLASSIC_BASE = 5.0


def classic_powers(degree: int) -> Array:
    """Map the classic walk's θ to c0…cN: θₖ · 5ᵏ multiplies x to the power degree − k."""
    return np.diag([_CLASSIC_BASE**k for k in range(degree + 1)])[::-1].copy()


class PowerModel:
    """A state is the coefficients' offset from the origin, and `to_powers` maps those to c0…cN."""

    def __init__(
        self,
        projection: Projection,
        to_powers: Array,
        noise: Noise,
        origin: Mapping[str, float],
        plain: Projection | None,
    ) -> None:
        n, size, domain = projection.n, len(to_powers), projection.domain
        to_legendre = domain.powers_to_legendre(size) @ to_powers
        self.curve = Polynomial(domain, 0.0, 1.0, to_legendre, to_powers)
        self.origin = change_to(self.curve, np.zeros(size), origin)
        self.noise, self.spare_points = noise, n - size
        weighed = projection.error_of(self.curve).about(self.origin)
        self.chi_square = weighed.over(noise.low)  # minus twice the log density, up to a constant
        self._sse = plain.error_of(self.curve).about(self.origin) if plain else weighed
        standard = projection.standard
        log_bars = standard.log_unit + n * (math.log(noise.low) - math.log(standard.scale))
        self._constant = -n * LOG_2PI / 2 - log_bars

    def score(self, states: Array) -> Score:
        return Score(self._constant - self.chi_square(states) / 2, self._sse(states))

    def decode(self, states: Array) -> tuple[Array, Array]:
        return states, np.full(states.shape[:-1], self.noise.low)

    def locate(self, parameters: Mapping[str, float]) -> Array:
        return change_to(self.curve, self.origin, parameters)

    def best_fit(self) -> None:
        return None

    def exact_log_evidence(self) -> None:
        return None
