"""The likelihood of very many points, from a few of them and a correction that is checked on all.

Across a posterior's width, the log likelihood of many points is nearly a quadratic, and a sample of
them, scaled up, departs from one in nearly the same way. So the gap between the two is a quadratic
to far higher accuracy. It is fitted to some states that are scored on every point, and is used only
if it predicts each of them from the others.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from msgspec import Struct

from metrofit.arrays import Array, Indexes, squared_norm
from metrofit.models.likelihood import Likelihood
from metrofit.models.points import Heights

# The root mean square error allowed in log density. It moves no mean by more standard deviations
# than this, which is about the sampling error of the most draws that a run keeps.
TOLERANCE = 0.005

_FIRST_SAMPLE = 500  # points
_GROWTH = 4  # of the sample at each try, and the least by which a digest must be smaller
_WEIGHTIEST = 64  # points that stand only for themselves, since a coefficient may rest on them
_SPARE_PROBES = 10
_SPARE_RESIDUALS = 2_000_000
_REACH = 24.0  # in the probes' spread. A state beyond it is scored on every point


class Stratum(Struct, frozen=True):
    points: Heights
    stands_for: float  # how many points each one does


class Digest(Struct, frozen=True):
    """A place is the coefficients' change and then log σ, unless that is given."""

    strata: list[Stratum]
    centre: Array  # (place,)
    spread: Array  # (place,)
    correction: Array  # (2, terms of a quadratic): to the log likelihood, and to the squared error

    @property
    def size(self) -> int:
        return sum(len(stratum.points.x) for stratum in self.strata)


class Digested:
    """Scores states as `whole()` would, and asks for that only if one lies far out."""

    def __init__(
        self,
        digest: Digest,
        likelihood_of: Callable[[Heights], Likelihood],
        whole: Callable[[], Likelihood],
    ) -> None:
        self._digest, self._whole = digest, whole
        self._sample = _Sample(digest.strata, likelihood_of)

    def score(self, changes: Array, log_sigma: Array) -> Array:
        """Return (2, states): the log likelihood and the squared error."""
        digest = self._digest
        places = (_places(changes, log_sigma, len(digest.centre)) - digest.centre) / digest.spread
        scores = self._sample.score(changes, log_sigma) + digest.correction @ _terms(places).T
        if len(far := np.flatnonzero(squared_norm(places) > _REACH**2)):
            scores[:, far] = self._whole().score(changes[far], log_sigma[far])
        return scores


class _Sample:
    """The strata's likelihoods, scaled up. Their sum is right only up to a correction."""

    def __init__(
        self, strata: list[Stratum], likelihood_of: Callable[[Heights], Likelihood]
    ) -> None:
        self._parts = [(each.stands_for, likelihood_of(each.points)) for each in strata]

    def score(self, changes: Array, log_sigma: Array) -> Array:
        return np.asarray(sum(n * part.score(changes, log_sigma) for n, part in self._parts))


def probes_needed(count: int, size: int) -> int:
    """Return how many states a digest of `count` points must see, or 0 if none is worth trying."""
    if count < 2 * _GROWTH * _FIRST_SAMPLE:
        return 0
    # Fewer points need a better fit, and can afford more probes for it.
    terms = (size + 1) * (size + 2) // 2
    return terms + max(terms // 2, _SPARE_PROBES, min(3 * terms, _SPARE_RESIDUALS // count))


def digest(whole: Likelihood, changes: Array, log_sigma: Array) -> Digest | None:
    """Find the smallest sample that is exact enough at some probes, if any small one is."""
    places = _places(changes, log_sigma, changes.shape[1] + (not whole.noise.sigma_given))
    centre, spread = places.mean(axis=0), places.std(axis=0)
    terms, exact = _terms((places - centre) / spread), whole.score(changes, log_sigma)
    if not (np.isfinite(terms).all() and np.isfinite(exact[0]).all()):
        return None
    solver = np.linalg.pinv(terms)
    unexplained = 1 - np.vecdot(terms, solver.T)  # of a probe's miss, were it left out of the fit

    likelihood_of = partial(Likelihood, curve=whole.curve, noise=whole.noise, origin=whole.origin)
    weightiest, count = _weightiest(whole), _FIRST_SAMPLE
    others = np.delete(np.arange(len(whole.points.x)), weightiest)
    while _GROWTH * count <= len(others):
        rows = np.random.default_rng(0).choice(others, count, replace=False)
        strata = [
            Stratum(whole.points.take(weightiest), 1),
            Stratum(whole.points.take(rows), len(others) / count),
        ]
        gaps = exact - _Sample(strata, likelihood_of).score(changes, log_sigma)
        level = gaps.mean(axis=1, keepdims=True)  # taken out, since it may dwarf what varies
        correction = (gaps - level) @ solver.T
        misses = (gaps[0] - level[0] - terms @ correction[0]) / unexplained
        if np.mean(misses**2) <= TOLERANCE**2:
            correction[:, :1] += level
            return Digest(strata, centre, spread, correction)
        count *= _GROWTH
    return None


def _weightiest(whole: Likelihood) -> Indexes:
    """Return the points of greatest leverage, and both ends, where a formula may break down."""
    x, leverage = whole.points.x, squared_norm(whole.columns.T)
    return np.union1d(leverage.argpartition(-_WEIGHTIEST)[-_WEIGHTIEST:], [x.argmin(), x.argmax()])


def _places(changes: Array, log_sigma: Array, size: int) -> Array:
    return np.vstack([changes.T, log_sigma])[:size].T


def _terms(places: Array) -> Array:
    """Map (states, size) to the terms of a quadratic (states, terms), the constant first."""
    factors = np.vstack([np.ones(len(places)), places.T])
    first, second = _pairs(len(factors))
    return np.asarray(factors[first] * factors[second]).T


_pairs = cache(np.triu_indices)
