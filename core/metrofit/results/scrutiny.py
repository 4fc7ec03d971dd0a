"""Hold the best curve against the points: which are wild, and is anything left unexplained?"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtr, fdtrc

from metrofit.arrays import Array, Indexes, squared_norm
from metrofit.inputs.request import FitRequest
from metrofit.models.likelihood import Likelihood
from metrofit.models.polynomial import Polynomial
from metrofit.models.prepare import weighed_points
from metrofit.models.projection import rounding_error
from metrofit.planning import Plan
from metrofit.planning.outliers import find_outliers
from metrofit.planning.shape import has_pattern
from metrofit.results.outcome import Outcome

_UNLIKELY = 0.001
_NOTICEABLE = 1.2  # a factor between the scatter and the bars
_FURTHER_DEGREES = 3
_MOST_TESTED = 20_000
_FEWEST_SPARE = 3  # with fewer, typed points often fit a higher degree exactly by luck


class Findings(NamedTuple):
    outliers: list[int]
    exact: bool = False
    pattern: bool = False
    bars_factor: float | None = None  # the scatter over the error bars, if they disagree


def scrutinise(request: FitRequest, plan: Plan, best: Outcome) -> Findings:
    """Examine the residuals, unless the sampler only assumed a noise or no point is spare."""
    posterior, noise = best.posterior, plan.noise
    if request.habits.sigma or plan.projection.n <= len(posterior.estimate):
        return Findings(outliers=[])
    points = plan.points or weighed_points(request)
    fit = Likelihood(points, posterior.curve, noise, posterior.estimate)
    reported = best.report.sigma.estimate if best.report.sigma else None
    sigma = max(noise.low if reported is None else reported / noise.unit, noise.low)
    outliers, misfit = find_outliers(fit, sigma)
    outliers = np.union1d(outliers, np.array(plan.suspects, dtype=int))
    named = np.flatnonzero(request.included)[outliers].tolist()

    sound = points.order[np.isin(points.order, outliers, invert=True)]
    x, residuals = points.x[sound], fit.residuals[sound]
    exact_from = plan.projection.exact_from
    exact = (
        exact_from is not None
        and isinstance(posterior.curve, Polynomial)
        and exact_from <= posterior.curve.degree
    )
    exact = exact or bool(residuals @ residuals <= len(x) * rounding_error(points) ** 2)
    if fit.varies:
        residuals = residuals * sigma / np.sqrt(fit.variance(sigma)[sound])
    # Automatic degrees have tried the further ones already.
    automatic = request.listed_degrees is None and not request.through_zero and not request.priors
    pattern = (
        not exact
        and len(x) > len(fit.origin)
        and (
            misfit
            or has_pattern(x, residuals)
            or (not automatic and _bends_further(fit, sigma, outliers))
        )
    )
    factor = _bars_factor(request, plan, residuals, len(fit.origin), reported)
    return Findings(named, exact and noise.bars is None and points.x_sd is None, pattern, factor)


def _bends_further(fit: Likelihood, sigma: float, outliers: Indexes) -> bool:
    """Say whether adding a polynomial to the curve explains the residuals, by an F test.

    This sees what the runs test cannot on a few points.
    """
    points, size = fit.points, len(fit.origin)
    rows = np.delete(np.arange(len(points.x)), outliers)
    rows = rows[:: len(rows) // _MOST_TESTED + 1]
    sd = np.sqrt(fit.variance(sigma)[rows])
    own, residuals = fit.columns[:, rows].T / sd[:, None], fit.residuals[rows] / sd
    highest = (size - 1 if fit.curve.degree is None else fit.curve.degree) + _FURTHER_DEGREES
    extra = legvander(points.domain.scale(points.x[rows]), highest)
    extra *= (1 / sd if points.weights is None else points.weights[rows] / sd)[:, None]

    def left_by(columns: Array) -> tuple[float, int]:
        coefficients, _, rank, _ = np.linalg.lstsq(columns, residuals, rcond=1e-9)
        return float(squared_norm(residuals - columns @ coefficients)), len(rows) - int(rank)

    before, spare_before = left_by(own)
    for degree in range(highest - _FURTHER_DEGREES + 1, highest + 1):
        after, spare = left_by(np.hstack([own, extra[:, : degree + 1]]))
        if spare_before > spare >= _FEWEST_SPARE and after > 0:
            added = spare_before - spare
            if fdtrc(added, spare, (before - after) / added / (after / spare)) < _UNLIKELY:
                return True
    return False


def _bars_factor(
    request: FitRequest, plan: Plan, residuals: Array, size: int, fitted: float | None
) -> float | None:
    if plan.noise.bars == "relative" and request.error_bars == "auto":
        return fitted
    if plan.noise.bars != "exact" or (spare := len(residuals) - size) < 1:
        return None
    chi_square = float(residuals @ residuals) / plan.noise.low**2
    factor, below = math.sqrt(chi_square / spare), chdtr(spare, chi_square)
    apart = not 1 / _NOTICEABLE < factor < _NOTICEABLE
    return factor if apart and not _UNLIKELY < below < 1 - _UNLIKELY else None
