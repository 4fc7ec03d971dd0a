"""Effective draws per CPU second, for A*exp(-x/tau) + c with unknown noise."""

import math
from collections.abc import Iterator

import numpy as np
from emcee.moves import DEMove

import metrofit
from benchmarks.options import Options
from benchmarks.peers.ensemble import Emcee
from benchmarks.peers.judging import Sampled, race, sampled_by
from benchmarks.points import DECAY, Sample, decay
from benchmarks.rows import Row
from metrofit.arrays import Array

_WALKERS = (32, 256)


class _FlatPosterior:
    """A state is A, tau, c and log σ, under flat priors. `draws` say where they lie."""

    def __init__(self, sample: Sample, draws: Array) -> None:
        *best, sigma = np.median(draws, axis=(1, 2))
        self._sample = sample
        self.best = np.append(best, math.log(sigma))
        self.spread = np.append(draws[:-1].std(axis=(1, 2)), 1 / math.sqrt(2 * len(sample.x)))

    def log_density(self, states: Array) -> Array:
        (x, y), (a, tau, c, log_sigma) = self._sample, states.T
        residuals = a[:, None] * np.exp(-x / tau[:, None]) + c[:, None] - y
        return -len(x) * log_sigma - np.vecdot(residuals, residuals) * np.exp(-2 * log_sigma) / 2

    def in_users_units(self, states: Array) -> Array:
        *parameters, log_sigma = np.moveaxis(states, -1, 0)
        return np.array([*parameters, np.exp(log_sigma)])


def measure(options: Options) -> Iterator[Row]:
    for count in (30, 100, 1_000):
        yield from _compare(decay(options.seed, count), options.rounds or 7)


def _compare(sample: Sample, rounds: int) -> Iterator[Row]:
    def fit(seed: int) -> Sampled:
        return sampled_by(metrofit.fit(*sample, formulas=[DECAY], noise="normal", seed=seed))

    target, name = _FlatPosterior(sample, fit(0).draws), f"{len(sample.x):,} points"
    ours, *theirs = race(rounds, fit, *(Emcee(target, DEMove, each).sample for each in _WALKERS))
    yield Row(f"{name}: metrofit, search included", ours)
    for walkers, rates in zip(_WALKERS, theirs, strict=True):
        yield Row(f"{name}: emcee, {walkers} walkers", rates)
    yield Row(f"{name}: metrofit / the better emcee", ours / max(theirs, key=np.median), at_least=5)
