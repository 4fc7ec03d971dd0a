"""A curve of either kind: coefficients that are good to sample, and parameters for people."""

from collections.abc import Mapping

import numpy as np

from metrofit.arrays import Array
from metrofit.models.formula_curve import FormulaCurve
from metrofit.models.polynomial import Polynomial

Curve = Polynomial | FormulaCurve


def change_to(curve: Curve, coefficients: Array, given: Mapping[str, float]) -> Array:
    """Return the change of a curve's coefficients that gives some parameters these values."""
    now, matrix = curve.parameters(coefficients), curve.parameter_offsets(np.eye(len(coefficients)))
    moving = matrix.any(axis=0)
    if not np.isfinite(matrix).all() or moving.sum() < len(coefficients):
        return np.zeros(len(coefficients))  # The parameters are beyond the range of a float.
    wanted = [given.get(*each) for each in zip(curve.parameter_names, now, strict=True)]
    return np.asarray(np.linalg.solve(matrix.T[moving], (wanted - now)[moving]), dtype=np.float64)
