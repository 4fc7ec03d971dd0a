"""Where the true x lie, given x that were measured with error.

Errors spread the measured x wider than the true ones. That flattens a slope, and where the true x
end sharply or cluster, it bends the curve. So the true x are taken as drawn from one distribution,
which is fitted to the measured ones (Kelly 2007). Each point's true x then has a mean and an sd.
"""

import math

import numpy as np
from msgspec.structs import replace

from metrofit.arrays import Array
from metrofit.limits import MAX_DEGREE
from metrofit.models.mixture import Placement, deconvolve
from metrofit.models.noise import Noise
from metrofit.models.normal import NormalModel
from metrofit.models.points import MANY_POINTS, Heights
from metrofit.models.projection import project

_LEAST_SPREAD = 0.05  # of the variance of x, however large its errors
_VAST = 1e100  # half-ranges of error. Its square is still a float
_DECISIVE = math.log(20)


def at_true_x(points: Heights, x_error: Array, *, may_bend: bool) -> Heights:
    """Move the points to their true x's means, and give them its sd.

    The distribution is a normal, which is right for a line whatever the real one. A mixture has
    errors of its own, so it is taken only where it plainly spares the curve a false bend.
    """
    x, unit = points.domain.scale(points.x), points.domain.half_range
    error = (x_error / unit).clip(1 / _VAST, _VAST)

    def moved(by: Placement) -> Heights:
        return replace(points, x=points.x + by.shift * error * unit, x_sd=by.sd * error * unit)

    if not x.var():
        return points
    normal = moved(_as_normal(x, error))
    if not may_bend or len(x) < MANY_POINTS:
        return normal
    mixed = moved(deconvolve(x, error))
    return mixed if _explains(mixed) > _explains(normal) + _DECISIVE else normal


def _as_normal(x: Array, error: Array) -> Placement:
    spread = max(x.var() - np.mean(error**2), _LEAST_SPREAD * x.var())
    variance = spread + error**2
    return Placement((x.mean() - x) * error / variance, np.sqrt(spread / variance))


def _explains(points: Heights) -> float:
    """Return the log evidence of the best polynomial, with any size of normal noise."""
    projection = project(points, MAX_DEGREE)
    noise = Noise("normal", None, points.standard.rounding, 1)
    return max(NormalModel(projection, d, noise).exact_log_evidence() for d in projection.degrees)
