"""How far from the curve a new point falls."""

import math
from functools import lru_cache, partial

import numpy as np
from msgspec import Struct
from scipy.special import chdtri, ndtri, stdtrit

from metrofit.arrays import Array
from metrofit.inputs.request import FitRequest
from metrofit.inputs.settings import NoiseKind
from metrofit.models.blur import Blur
from metrofit.models.curve import Curve
from metrofit.models.noise import FREEDOM

_MOST_KNOTS = 1_000


class Bars(Struct, frozen=True):
    """Error bars as a function of x: interpolated between the points, and level beyond them."""

    x: Array
    size: Array

    @classmethod
    def of(cls, x: Array, sizes: Array | None) -> "Bars | None":
        """Pool the bars of points at one x, and of neighbours when the points are very many."""
        if sizes is None:
            return None
        if sizes.min() == sizes.max():
            return cls(x[:1].copy(), sizes[:1].copy())
        places, groups = np.unique(x, return_inverse=True)
        if len(places) > _MOST_KNOTS:
            groups = groups * _MOST_KNOTS // len(places)
            places = np.bincount(groups, x) / np.bincount(groups)
        squares = np.bincount(groups, (sizes / sizes.max()) ** 2) / np.bincount(groups)
        return cls(places, sizes.max() * np.sqrt(squares))

    def __call__(self, x: Array) -> Array:
        return np.interp(x, self.x, self.size)


class Scatter(Struct, frozen=True):
    kind: NoiseKind
    y_bars: Bars | None
    x_bars: Bars | None

    @classmethod
    def of(cls, request: FitRequest, kind: NoiseKind) -> "Scatter":
        x = request.x[request.included]
        return cls(
            kind, *(Bars.of(x, request.fitted(e)) for e in (request.y_error, request.x_error))
        )

    def blur(self, curve: Curve, coefficients: Array, x: Array) -> Array:
        """Return the tilts and the lifts (2, places) that an error in x gives one curve."""
        if not self.x_bars:
            return np.zeros((2, len(x)))
        blur = Blur.of(curve, coefficients, x, self.x_bars(x))
        return np.array(blur.terms(partial(curve.evaluate, coefficients), slice(None))[1:])

    def misses(self, x: Array, sigma: Array, heights: Array, blur: Array, replicates: int) -> Array:
        """Return how far the mean of new readings falls from curves (places, draws) with their σ.

        The result is (2, places, draws): each miss, and its mirror image.
        """
        scale, count = np.broadcast_to(sigma, heights.shape), len(sigma)
        if self.kind == "proportional":
            scale = sigma * np.abs(heights)
        elif self.y_bars:
            scale = sigma * self.y_bars(x)[:, None]
        sizes = np.multiply.outer([-1, 1], _standard_noise(self.kind, count, replicates))[:, None]
        if not self.x_bars:
            return np.asarray(sizes * scale)
        tilt, lift = blur[..., None]
        return np.asarray(sizes * np.hypot(scale, tilt) + lift * _mean_squares(count, replicates))


@lru_cache(maxsize=16)
def _standard_noise(kind: NoiseKind, count: int, replicates: int) -> Array:
    """Return sizes of the mean of some readings' noise, at unit scale.

    They are evenly spaced quantiles, shuffled, which is steadier than as many random draws.
    """
    shares = 0.5 + (np.arange(count) + 0.5) / (2 * count)
    sizes = ndtri(shares)
    if kind == "student":
        # A mean of t's is close to the t that has its variance and two more degrees for each.
        freedom = FREEDOM + 2 * (replicates - 1)
        sizes = stdtrit(freedom, shares) * np.sqrt(
            (freedom - 2) / freedom * FREEDOM / (FREEDOM - 2)
        )
    return np.asarray(np.random.default_rng(0).permutation(sizes) / math.sqrt(replicates))


@lru_cache(maxsize=16)
def _mean_squares(count: int, replicates: int) -> Array:
    """Return such quantiles of the mean square of some standard normals, in another order."""
    squares = chdtri(replicates, (np.arange(count) + 0.5) / count) / replicates
    return np.asarray(np.random.default_rng(1).permutation(squares))
