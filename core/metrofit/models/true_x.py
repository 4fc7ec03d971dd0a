"""Where the true x lie, given x that were measured with error.

Errors spread the measured x wider than the true ones. That flattens a slope, and where the true x
end sharply or cluster, it bends the curve. So the true x are taken as drawn from one distribution,
which is fitted to the measured ones (Kelly 2007): a normal, unless a mixture of narrow normals
plainly fits better. Each point's true x then has a mean and an sd.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from metrofit.arrays import EPS, Array, Indexes
from metrofit.models.points import MANY_POINTS
from metrofit.models.polynomial import Domain

_LEAST_SPREAD = 0.05  # of the variance of x, however large its errors
_COMPONENTS = 128
_FEWEST_APART = 5  # points from one component to the next
_WIDTH = 0.6  # of a component, in such gaps, which makes a level density all but level
_SAMPLE = 512  # points from each band of errors
_BAND_RATIO, _MOST_BANDS = 1.5, 8
_MOST_STEPS = 1_000
_TOLERANCE = 0.002  # of a step's gain in log likelihood
_EVEN = 0.2  # the mean contrast between neighbouring gaps, which for random x is 0.5
_MOST_STRAYS = 9  # points expected beyond the outermost two, which for a sound mixture is 2


class _Sample(NamedTuple):
    x: Array  # (points,), scaled
    error: Array
    stands_for: Array  # how many points each one does


class _Mixture(NamedTuple):
    centres: Array  # (components,)
    widths: Array
    weights: Array

    def blurred(self, sample: _Sample) -> tuple[Array, Array]:
        """Return each point's offset from each component, and its variance (points, components)."""
        return sample.x[:, None] - self.centres, sample.error[:, None] ** 2 + self.widths**2

    def densities(self, sample: _Sample) -> Array:
        """Return each component's density at the points, unweighted (points, components)."""
        offsets, variances = self.blurred(sample)
        return np.asarray(np.exp(-(offsets**2) / (2 * variances)) / np.sqrt(variances))

    def shares(self, sample: _Sample) -> Array:
        """Return the probability that each point came from each component (points, components)."""
        joint = self.densities(sample) * self.weights
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    def posterior(self, sample: _Sample) -> tuple[Array, Array]:
        """Return how far each true x lies from the measured one, and its sd, in its errors."""
        (offsets, variances), shares = self.blurred(sample), self.shares(sample)
        shifts = -offsets * sample.error[:, None] / variances
        shift = np.vecdot(shares, shifts)
        spreads = (shifts - shift[:, None]) ** 2 + self.widths**2 / variances
        return shift, np.sqrt(np.vecdot(shares, spreads))


def true_x(x: Array, x_error: Array, domain: Domain) -> tuple[Array, Array]:
    """Return the mean and sd of each true x."""
    scaled, error = domain.scale(x), x_error / domain.half_range
    spread = max(scaled.var() - np.mean(error**2), _LEAST_SPREAD * scaled.var())
    if len(x) >= MANY_POINTS and spread and (found := _by_mixture(scaled, error, spread)):
        return x + found[0] * x_error, found[1] * x_error
    kept = 1 / (1 + error**2 / spread) if spread else np.ones(len(x))
    return x - (1 - kept) * (scaled - scaled.mean()) * domain.half_range, np.sqrt(kept) * x_error


def _by_mixture(x: Array, error: Array, spread: float) -> tuple[Array, Array] | None:
    """Return each point's shift and sd, in its errors, unless a normal of this variance will do."""
    order = np.argsort(x)
    ordered = x[order]
    if _evenly_spaced(ordered):
        return None
    bands = _bands(order, error[order])
    samples = [_sample(x[rows], error[rows]) for rows in bands]
    sample = _Sample(*map(np.concatenate, zip(*samples, strict=True)))
    mixture = _fit(_components(ordered), sample)
    if not _beats_normal(mixture, sample, spread) or _ends_too_sharply(mixture, sample):
        return None
    shift, sd = np.empty((2, len(x)))
    for rows, knots in zip(bands, samples, strict=True):
        shift[rows], sd[rows] = (np.interp(x[rows], knots.x, v) for v in mixture.posterior(knots))
    return shift, sd


def _bands(rows: Indexes, error: Array) -> list[Indexes]:
    """Group points whose errors are alike, keeping their order."""
    logs = np.log(error.clip(np.finfo(float).tiny))
    width = max(math.log(_BAND_RATIO), np.ptp(logs) / _MOST_BANDS)
    band = np.minimum((logs - logs.min()) // width, _MOST_BANDS - 1)
    return [found for each in range(_MOST_BANDS) if len(found := rows[band == each])]


def _ranks(size: int, count: int) -> Indexes:
    """Choose up to `count` of `size` ranks, most densely near the ends, where the shifts are."""
    if size <= count:
        return np.arange(size)
    shares = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    return np.unique(np.rint((size - 1) * shares).astype(np.int64))


def _sample(ordered: Array, error: Array) -> _Sample:
    ranks = _ranks(len(ordered), _SAMPLE)
    edges = np.concatenate([[-0.5], (ranks[1:] + ranks[:-1]) / 2, [len(ordered) - 0.5]])
    return _Sample(ordered[ranks], error[ranks], np.diff(edges))


def _components(ordered: Array) -> _Mixture:
    """Place components at quantiles, so that they are wide where the points are sparse."""
    steps = (len(ordered) - 1) // _FEWEST_APART
    ranks = _ranks(steps + 1, _COMPONENTS) * (len(ordered) - 1) // steps
    centres = np.unique(ordered[ranks])
    counts = np.gradient(np.searchsorted(ordered, centres))
    return _Mixture(centres, _WIDTH * np.gradient(centres), counts / counts.sum())


def _fit(mixture: _Mixture, sample: _Sample) -> _Mixture:
    """Find the weights by expectation-maximisation. Stopping short keeps them smooth."""
    densities, weights, last = mixture.densities(sample), mixture.weights, -math.inf
    for _ in range(_MOST_STEPS):
        density = densities @ weights
        if not (height := float(sample.stands_for @ np.log(density))) > last + _TOLERANCE:
            break
        pull = (sample.stands_for / density) @ densities / sample.stands_for.sum()
        # A weight that sank to a subnormal number would slow every step.
        weights, last = np.maximum(weights * pull, EPS**2), height
    return mixture._replace(weights=weights)


def _beats_normal(mixture: _Mixture, sample: _Sample, spread: float) -> bool:
    """Charge the mixture 2 for each degree of freedom that the errors leave it."""
    shares, variance = mixture.shares(sample), spread + sample.error**2
    freedom = np.sum(sample.stands_for @ shares**2 / (sample.stands_for @ shares))
    offsets = sample.x - np.average(sample.x, weights=sample.stands_for)
    normal = -(offsets**2 / variance + np.log(variance)) / 2
    gains = np.log(mixture.densities(sample) @ mixture.weights) - normal
    return bool(sample.stands_for @ gains > 2 * freedom)


# Errors would have blurred such x. They were set, or their errors are overstated, and a mixture
# would bend the curve by drawing their ends in.


def _evenly_spaced(ordered: Array) -> bool:
    gaps = np.diff(ordered)
    sums = gaps[1:] + gaps[:-1]
    return bool(np.mean(np.abs(np.diff(gaps))[sums > 0] / sums[sums > 0]) < _EVEN)


def _ends_too_sharply(mixture: _Mixture, sample: _Sample) -> bool:
    sd = np.sqrt(mixture.blurred(sample)[1])
    below, above = sample.x.min() - mixture.centres, mixture.centres - sample.x.max()
    strays = np.vecdot(mixture.shares(sample), ndtr(below / sd) + ndtr(above / sd))
    return bool(sample.stands_for @ strays > _MOST_STRAYS)
