"""A formula as a function of coefficients that are orthonormal at its best fit."""

import numpy as np
from msgspec import Struct

from metrofit.arrays import Array, chunks, transform
from metrofit.formula import Formula, parse
from metrofit.models.polynomial import Domain

_CHUNK = 8_192  # points at a time, which bounds the memory that any formula can take
_PLACES = 2_001  # at which turning points are sought


class FormulaCurve(Struct, frozen=True, tag=True):
    """The parameters are `centre + basis @ coefficients`. One that is held has a row of zeros.

    Near the best fit the coefficients act just as a polynomial's do, whatever the parameters' own
    units and correlations.
    """

    name: str
    text: str
    degree: int | None  # of a polynomial with priors
    preset: str | None
    domain: Domain
    y_scale: float
    centre: Array  # (parameters,)
    basis: Array  # (parameters, coefficients); without its held rows, upper triangular
    rough_sd: Array  # (parameters,), by least squares
    tangled: list[str]  # the parameters that no points could tell apart. Some of them are held

    @property
    def formula(self) -> Formula:
        return parse(self.text)

    @property
    def parameter_names(self) -> list[str]:
        return list(self.formula.names)

    @property
    def moving(self) -> list[int]:
        """The indexes of the parameters that are not held."""
        return np.flatnonzero(self.basis.any(axis=1)).tolist()

    def parameters(self, coefficients: Array) -> Array:
        """Map (..., coefficients) to (..., parameters)."""
        return self.centre + self.parameter_offsets(coefficients)

    def parameter_offsets(self, offsets: Array) -> Array:
        return transform(offsets, self.basis)

    def evaluate(self, coefficients: Array, x: Array) -> Array:
        """Return one curve at x (points,), in the user's units."""
        return self.heights(coefficients[None], x)[:, 0]

    def heights(self, coefficients: Array, x: Array) -> Array:
        """Return some curves (curves, coefficients) at x: (points, curves)."""
        values = np.ascontiguousarray(self.parameters(coefficients).T)
        heights = self.formula(x[:, None], values)
        shape = (len(x), len(coefficients))
        return np.asarray(heights if heights.shape == shape else np.broadcast_to(heights, shape))

    def departures(self, coefficients: Array, offsets: Array, x: Array) -> Array:
        """Return how far other curves (curves, coefficients) lie from one: (points, curves)."""
        return self.heights(coefficients + offsets, x) - self.evaluate(coefficients, x)[:, None]

    def tangent(self, coefficients: Array, x: Array) -> tuple[Array, Array]:
        """Return one curve at x, and its derivatives by the coefficients (coefficients, points)."""
        heights, slopes = jacobian(self.formula, self.parameters(coefficients), self.moving, x)
        return heights, self.basis[self.moving].T @ slopes

    def turning_points(self, coefficients: Array) -> Array:
        """Return the x near the points at which one curve turns, by zooming in on each."""
        x = self.domain.middle + self.domain.half_range * np.linspace(-1.5, 1.5, _PLACES)
        rises = np.diff(self.evaluate(coefficients, x))
        turns = np.flatnonzero(np.sign(rises[:-1]) * np.sign(rises[1:]) < 0)
        places, reach = x[turns + 1], x[1] - x[0]
        for _ in range(6):
            near = places[:, None] + reach * np.linspace(-1, 1, 33)
            heights = self.evaluate(coefficients, near.ravel()).reshape(near.shape)
            highest = (heights * np.sign(rises[turns, None])).argmax(axis=1)
            places, reach = near[np.arange(len(near)), highest], reach / 16
        return places


def jacobian(formula: Formula, values: Array, wanted: list[int], x: Array) -> tuple[Array, Array]:
    """Return a formula at x, and its derivatives by some parameters (wanted, points)."""
    heights, slopes = np.empty(len(x)), np.empty((len(wanted), len(x)))
    for rows in chunks(len(x), _CHUNK):
        heights[rows], found = formula.slopes(x[rows], values, wanted)
        for row, index in zip(slopes, wanted, strict=True):
            row[rows] = found[index]
    # 0 × ∞ turns up where the curve itself is finite and level, as for (x/a)^b at x = 0.
    slopes[~np.isfinite(slopes)] = 0
    return heights, slopes
