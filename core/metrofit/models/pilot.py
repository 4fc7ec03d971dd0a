"""A quick polynomial fit, by which y can judge between placements of the true x."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.lib.stride_tricks import sliding_window_view

from metrofit.arrays import Array, squared_norm
from metrofit.limits import MAX_DEGREE
from metrofit.models.noise import Noise
from metrofit.models.normal import NormalModel
from metrofit.models.points import Heights, standardise
from metrofit.models.projection import Projection, project

_NEIGHBOURS = 25
_WILD = 4  # times the neighbours' median jolt
_CALMEST = 0.1  # of the median jolt of all, so that no stretch outweighs the rest
_SMOOTH_DEGREE = 3  # A higher one may have any slope within a cluster of x.


class Pilot(NamedTuple):
    """The best polynomial, with any size of normal noise."""

    points: Heights
    projection: Projection
    log_evidence: float
    degree: int

    @classmethod
    def at(cls, x: Array, points: Heights) -> "Pilot":
        points = replace(points, x=x)
        projection = project(points, MAX_DEGREE)
        noise = Noise("normal", None, points.standard.rounding, 1)
        each = ((NormalModel(projection, d, noise), d) for d in projection.degrees)
        return cls(points, projection, *max((model.exact_log_evidence(), d) for model, d in each))

    def share_of_scatter(self, x: Array) -> float:
        """Return the scatter about the curve, as a share of what it would be at other x."""
        points, projection, smooth = self.points, self.projection, min(self.degree, _SMOOTH_DEGREE)
        curve = projection.curve(smooth)
        coefficients = projection.coefficients[: projection.size(smooth)]
        moves = curve.evaluate(coefficients, x) - curve.evaluate(coefficients, points.x)
        added = squared_norm(moves * points.height_units()[0])
        own = projection.errors[projection.size(self.degree) - 1]
        return float(own / (own + added)) if added else 1.0


def evened(points: Heights) -> Heights:
    """Weigh each of many points by the scatter among its neighbours, or by its own if that is wild.

    Otherwise the steepest stretch, or one bad reading, would decide where all the true x lie.
    A jolt is a second difference of y, which needs no curve.
    """
    y = points.levels
    order, stride = np.lexsort((y, points.x)), _NEIGHBOURS // 2
    jolts = np.pad(np.abs(np.diff(y[order], 2)), 1, mode="edge")
    medians = np.median(sliding_window_view(jolts, _NEIGHBOURS)[::stride], axis=1)
    local = np.interp(np.arange(len(y)), stride * (1 + np.arange(len(medians))), medians)
    least = _CALMEST * np.median(jolts[jolts > 0]) if jolts.any() else 1
    bars = np.empty(len(y))
    bars[order] = np.maximum(local, jolts / _WILD).clip(least)
    return standardise(
        points.x, y, through_zero=points.through_zero, bars=bars, bars_are_noise=False
    )
