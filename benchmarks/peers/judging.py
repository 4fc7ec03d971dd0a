"""One measure for every sampler, and the check that all drew from the same posterior."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import metrofit
from benchmarks.timing import take_turns
from metrofit.arrays import Array
from metrofit.samplers.diagnostics import measure_mixing


class Sampled(NamedTuple):
    draws: Array  # (quantities, chains, draws): the parameters and σ, in the user's units
    seconds: float  # of CPU time, warm-up included


Sampler = Callable[[int], Sampled]  # from a seed


def sampled_by(fit: metrofit.Fit) -> Sampled:
    """Return the best model's draws, and the time up to the last of them."""
    return Sampled(np.array(list(fit.draws().values())), fit.result.best_model.diagnostics.seconds)


def one_thread() -> threadpool_limits:
    """Use no second BLAS thread, which spins while idle and would count against the peers."""
    return threadpool_limits(1)


def effective_size(draws: Array, reference: Array) -> float:
    """Return the least bulk ESS of draws, which must have the reference's means and spreads."""
    mean, sd = reference.mean(axis=(1, 2)), reference.std(axis=(1, 2))
    np.testing.assert_allclose((draws.mean(axis=(1, 2)) - mean) / sd, 0, atol=0.2)
    np.testing.assert_allclose(draws.std(axis=(1, 2)), sd, rtol=0.15)
    return measure_mixing(draws).ess


def race(rounds: int, ours: Sampler, *peers: Sampler) -> Array:
    """Return the effective draws per CPU second (samplers, rounds)."""
    reference = ours(0).draws

    def rate(sampler: Sampler, seed: int) -> float:
        draws, seconds = sampler(seed)
        return effective_size(draws, reference) / seconds

    with one_thread():
        return take_turns(rounds, *(partial(rate, sampler) for sampler in (ours, *peers)))
