"""Whether chains can be trusted, by the measures of Vehtari et al. (2021) in arviz-stats."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from metrofit.arrays import Array, Indexes, finite

MIN_ESS = 400
MAX_R_HAT = 1.01

_FEWEST_DRAWS = 8  # a chain; arviz-stats needs four in each half of a single chain
# Long chains are thinned first, but only while that leaves their effective size as it is.
_LONG = 2_000
_REDUNDANT = 0.8


class Mixing(NamedTuple):
    """The worst figures over all quantities; `None` where the draws are too few to tell."""

    ess: float | None
    r_hat: float | None

    @property
    def trusted(self) -> bool:
        return (self.ess or 0) >= MIN_ESS and self.r_hat is not None and self.r_hat <= MAX_R_HAT


def _load_arviz() -> Any:
    """Import arviz-stats. That takes a second, which `import metrofit` should not."""
    from arviz_stats.base.array import array_stats

    return array_stats


def measure_mixing(draws: Array, labels: Indexes | None = None) -> Mixing:
    """Return the least bulk ESS and the largest R-hat of draws (quantities, chains, draws).

    `labels` (chains, draws) is one more quantity, which a sound chain may never change.
    """
    if not (sound := np.isfinite(draws).all(axis=(1, 2))).all():
        draws = draws[sound]
    if draws.shape[2] < _FEWEST_DRAWS or not len(draws):
        return Mixing(None, None)
    if (np.ptp(draws, axis=2) == 0).any():
        # arviz-stats would give constant draws a full ESS. A chain that never moved is one draw.
        return Mixing(1.0, None)
    if labels is not None and np.ptp(labels):
        draws = np.concatenate([draws, [labels]])
    while draws.shape[2] > _LONG and _likeness(draws) > _REDUNDANT:
        draws = draws[..., ::2]
    quantities, chains, length = draws.shape
    if length % 2:  # Split chains leave out the middle draw, and so must their ranks.
        draws = np.delete(draws, length // 2, axis=2)
    scores = _normal_scores(draws)
    compared = scores if chains > 1 else scores.reshape(2 * quantities, 2, -1)
    stats = _load_arviz()
    ess, r_hat = stats.ess(scores[:quantities], method="mean"), stats.rhat(compared, method="split")
    return Mixing(finite(ess.min()), finite(np.fmax.reduce(r_hat)))


def _normal_scores(draws: Array) -> Array:
    """Return the normal quantiles of the draws' ranks, then of their distances from the median.

    arviz-stats would rank each quantity three times over, which takes longer than drawing it.
    """
    flat, half = draws.reshape(len(draws), -1), draws[0].size // 2
    starts = np.arange(0, flat.size, 2 * half)[:, None]
    order = flat.argsort() + starts
    ordered = flat.take(order)
    # Read outward from the median, the two halves are sorted runs that only need merging.
    outward = np.hstack([order[:, half - 1 :: -1], order[:, half:]])
    folded = np.abs(flat.take(outward) - (ordered[:, [half - 1]] + ordered[:, [half]]) / 2)
    merged = folded.argsort(kind="stable") + starts
    scores = np.empty((2, flat.size))
    scores[0][order] = _sorted_scores(ordered)
    scores[1][outward.take(merged)] = _sorted_scores(folded.take(merged))
    return scores.reshape(-1, *draws.shape[1:])


def _sorted_scores(rows: Array) -> Array:
    """Score rows that are sorted. Ties share their mean rank."""
    count, scores = rows.shape[1], np.empty(rows.shape)
    scores[:] = _quantiles(count)[::2]
    tied = np.zeros(rows.size + 1, dtype=bool)  # with the value before
    tied[1:].reshape(rows.shape)[:, :-1] = rows[:, :-1] == rows[:, 1:]
    firsts, lasts = np.flatnonzero(tied[1:] != tied[:-1]).reshape(-1, 2).T
    shared = _quantiles(count)[firsts % count + lasts % count]
    scores.ravel()[np.flatnonzero(tied[1:] | tied[:-1])] = shared.repeat(lasts - firsts + 1)
    return scores


@lru_cache(maxsize=8)
def _quantiles(count: int) -> Array:
    """Return Blom's normal scores, for every whole and half rank."""
    return ndtri((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4))


def _likeness(draws: Array) -> float:
    """Return the largest correlation of a quantity with its own next draw."""
    scaled = draws / np.ptp(draws, axis=(1, 2), keepdims=True)
    change = (np.diff(scaled) ** 2).mean(axis=(1, 2))
    return float(1 - (change / scaled.var(axis=(1, 2))).min() / 2)
