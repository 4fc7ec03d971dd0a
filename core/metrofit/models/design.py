"""A curve at the points, as heights: a function of its coefficients' change from an origin.

A point's tilt is the curve's slope there, times the error in its x.
"""

from collections.abc import Callable
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from metrofit.arrays import Array, chunks
from metrofit.models.curve import Curve
from metrofit.models.formula_curve import FormulaCurve
from metrofit.models.points import Heights
from metrofit.models.polynomial import Polynomial

_CACHED = 8_192  # points at a time


class Tangent(NamedTuple):
    """One curve, and its derivatives by the coefficients."""

    residuals: Array  # (points,)
    columns: Array  # (coefficients, points)
    tilts: Array | None = None
    tilt_columns: Array | None = None


class LinearDesign:
    effort = 0  # too little to count, beside a formula's

    def __init__(self, points: Heights, curve: Polynomial) -> None:
        self._heights, self._tilts = points.heights, None
        self._columns = _table(curve.columns, points.x, len(curve.to_legendre), points.weights)
        if points.x_sd is not None:
            blur = points.x_sd / points.domain.half_range
            blur = blur if points.weights is None else blur * points.weights
            self._tilts = _table(curve.slopes, points.x, len(self._columns), blur)
        self.origin, self._residuals = np.zeros(len(self._columns)), points.heights

    def centre(self, origin: Array) -> Self:
        """Measure from other coefficients. Small changes then keep all their digits."""
        moved = copy(self)
        moved.origin, moved._residuals = origin, self._heights - origin @ self._columns
        return moved

    def tangent(self, change: Array, rows: slice) -> Tangent:
        columns, residuals = self._columns[:, rows], self._residuals[rows]
        residuals = residuals - change @ columns if change.any() else residuals
        if self._tilts is None:
            return Tangent(residuals, columns)
        tilts = self._tilts[:, rows]
        return Tangent(residuals, columns, (self.origin + change) @ tilts, tilts)

    def batch(self, rows: slice, changes: Array, factors: Array) -> tuple[Array, Array | None]:
        """Return the residuals and the tilts (points, states), times each state's factor."""
        table = np.concatenate([self._columns[:, rows], self._residuals[None, rows]]).T
        residuals = table @ np.concatenate([changes.T * -factors, factors[None]])
        if self._tilts is None:
            return residuals, None
        return residuals, self._tilts[:, rows].T @ ((self.origin + changes).T * factors)


class FormulaDesign:
    def __init__(self, points: Heights, curve: FormulaCurve) -> None:
        self._curve, self._x, self.origin = curve, points.x, np.zeros(curve.basis.shape[1])
        self._weights, self._target = points.height_units()
        self._nudged, self._blur, self.effort = points.x, None, curve.formula.effort
        if points.x_sd is not None:
            self._nudged, step = curve.nudged(points.x)
            self._blur = points.x_sd / points.domain.half_range / step * self._weights

    def centre(self, origin: Array) -> Self:
        moved = copy(self)
        moved.origin = origin
        return moved

    def tangent(self, change: Array, rows: slice) -> Tangent:
        coefficients, weights = self.origin + change, self._weights[rows]
        heights, columns = self._curve.tangent(coefficients, self._x[rows])
        plain = self._target[rows] - heights * weights, columns * weights
        if self._blur is None:
            return Tangent(*plain)
        beside, columns_beside = self._curve.tangent(coefficients, self._nudged[rows])
        blur = self._blur[rows]
        return Tangent(*plain, (beside - heights) * blur, (columns_beside - columns) * blur)

    def batch(self, rows: slice, changes: Array, factors: Array) -> tuple[Array, Array | None]:
        heights = self._curve.heights(self.origin + changes, self._x[rows])
        residuals = heights * -self._weights[rows, None]
        residuals += self._target[rows, None]
        residuals *= factors
        if self._blur is None:
            return residuals, None
        beside = self._curve.heights(self.origin + changes, self._nudged[rows])
        return residuals, (beside - heights) * self._blur[rows, None] * factors


def _table(basis: Callable[[Array], Array], x: Array, size: int, factors: Array | None) -> Array:
    """Return a basis at x as (coefficients, points), times each point's factor."""
    table = np.empty((size, len(x)))
    for rows in chunks(len(x), _CACHED):
        table[:, rows] = basis(x[rows]).T
    return table if factors is None else np.multiply(table, factors, out=table)


def design(points: Heights, curve: Curve) -> LinearDesign | FormulaDesign:
    if isinstance(curve, Polynomial):
        return LinearDesign(points, curve)
    return FormulaDesign(points, curve)
