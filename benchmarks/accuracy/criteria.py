"""The textbook ways to choose a polynomial's degree and to test a point, by least squares."""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy import stats

from metrofit.arrays import Array

HIGHEST_DEGREE = 5

_FALSE_ALARM = 0.01  # for the whole set of points


def choose_degrees(x: Array, y: Array) -> dict[str, int]:
    """Return the degree that BIC, AIC and leave-one-out each prefer."""
    n, sizes = len(x), np.arange(1, HIGHEST_DEGREE + 2)
    residuals, leverage = _least_squares(x, y)
    misfit = n * np.log((residuals**2).mean(axis=0))
    scores = {
        "BIC": misfit + sizes * np.log(n),
        "AIC": misfit + sizes * 2,
        "leave-one-out": ((residuals / (1 - leverage)) ** 2).sum(axis=0),
    }
    return {name: int(score.argmin()) for name, score in scores.items()}


def is_outlier(x: Array, y: Array, degree: int, index: int) -> bool:
    """Test a point's deleted, studentised residual, with Bonferroni's correction."""
    residuals, leverage = (table[:, degree] for table in _least_squares(x, y))
    own, spare = residuals[index] ** 2 / (1 - leverage[index]), len(x) - degree - 2
    ratio = own / ((residuals @ residuals - own) / spare)
    return bool(stats.f.sf(ratio, 1, spare) < _FALSE_ALARM / len(x))


def _least_squares(x: Array, y: Array) -> tuple[Array, Array]:
    """Return the residuals and the leverages (points, degrees). The degrees nest, so they sum."""
    basis, _ = np.linalg.qr(legvander(np.interp(x, (x.min(), x.max()), (-1, 1)), HIGHEST_DEGREE))
    return y[:, None] - np.cumsum(basis * (y @ basis), axis=1), np.cumsum(basis**2, axis=1)
