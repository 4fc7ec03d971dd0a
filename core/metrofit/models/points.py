"""The fitted points as the models see them: standardised and weighed, so units never matter."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from metrofit.arrays import EPS, Array, Indexes
from metrofit.models.polynomial import Domain

MANY_POINTS = 50  # Among fewer, one point can bend the curve, and their spread shows no shape.


class Standard(Struct, frozen=True):
    """How y is standardised: a height is (y - shift) / scale, times the point's weight."""

    shift: float
    scale: float
    rounding: float  # of the largest y, as a height
    bar: float  # the error bar of a point of weight 1, as a height; 0 without bars
    log_unit: float  # the log of the product of the factors that turn heights back into y


class Heights(Struct, frozen=True, dict=True):
    """The points. Weighing gives each the same noise in height."""

    x: Array
    heights: Array
    weights: Array | None  # of mean square 1; `None` if they are all 1
    x_sd: Array | None
    domain: Domain
    standard: Standard
    through_zero: bool
    measured: tuple[Array, Array] | None = None  # x and y, if either is fitted as anything else
    worth: float = 1.0  # of a point, in independent ones, where neighbours share an error in x

    @cached_property
    def order(self) -> Indexes:
        """The points by rising x."""
        return np.argsort(self.x)

    @property
    def levels(self) -> Array:
        """The heights without their weights."""
        return self.heights if self.weights is None else self.heights / self.weights

    def take(self, rows: Indexes) -> "Heights":
        """Keep some of the points, standardised as they are."""
        lists = {name: getattr(self, name) for name in ("x", "heights", "weights", "x_sd")}
        kept = {name: each[rows] for name, each in lists.items() if each is not None}
        return replace(self, measured=None, **kept)

    def height_units(self) -> tuple[Array, Array]:
        """Return the factors that turn y into heights above zero, and those heights."""
        factors = np.ones(len(self.x)) if self.weights is None else self.weights
        shift = self.standard.shift / self.standard.scale
        return factors / self.standard.scale, self.heights + shift * factors


def standardise(
    x: Array,
    y: Array,
    *,
    through_zero: bool,
    bars: Array | None = None,
    bars_are_noise: bool = True,
) -> Heights:
    """Weigh the points by 1 / `bars`. Bars that are the noise also count towards y's scale."""
    largest = float(np.abs(y).max())
    # Dividing by a power of two is exact, and keeps the squares from overflowing.
    unit = math.ldexp(0.5, math.frexp(largest)[1])
    scaled, weights, bar = y / unit, None, 0.0
    if bars is not None:
        ratios = bars.min() / bars
        typical = math.sqrt(np.mean(ratios**2))
        weights, bar = ratios / typical, float(bars.min()) / typical / unit

    shift = 0.0
    if not through_zero:
        squares = None if weights is None else weights**2
        shift = float(scaled[0] if y.min() == y.max() else np.average(scaled, weights=squares))
    heights = scaled - shift if weights is None else (scaled - shift) * weights
    scale = math.hypot(math.sqrt(heights @ heights / len(y)), bar if bars_are_noise else 0)
    scale = scale or largest / unit or 1 / unit  # y is constant, or all zero
    weighed = largest / unit if weights is None else float(np.abs(scaled * weights).max())
    rounding = max(EPS * (weighed or scale), math.ulp(0) / unit)  # subnormal numbers are coarser
    scale = max(scale, rounding)

    log_weights = 0.0 if weights is None else float(np.log(weights).sum())
    log_unit = len(y) * (math.log(scale) + math.log(unit)) - log_weights
    standard = Standard(shift * unit, scale * unit, rounding / scale, bar / scale, log_unit)
    domain = Domain(float(x.min()), float(x.max()))
    return Heights(x, heights / scale, weights, None, domain, standard, through_zero)
