"""emcee, with a vectorised density and its walkers in a ball of the posterior's own size."""

from typing import NamedTuple, Protocol

import emcee
import numpy as np

from benchmarks.peers.judging import Sampled
from benchmarks.timing import with_cpu_seconds
from metrofit.arrays import Array


class Target(Protocol):
    best: Array  # (size,)
    spread: Array  # (size,): roughly the posterior's standard deviations

    def log_density(self, states: Array) -> Array:
        """Score states (walkers, size)."""

    def in_users_units(self, states: Array) -> Array:
        """Map states (walkers, steps, size) to draws (quantities, walkers, steps)."""


class Emcee(NamedTuple):
    target: Target
    move: type[emcee.moves.Move]
    walkers: int
    burn_in: int = 100
    steps: int = 1_000

    def sample(self, seed: int) -> Sampled:
        """Run the ensemble. Each walker counts as a chain."""
        target, shape = self.target, (self.walkers, len(self.target.best))
        start = np.random.default_rng(seed).normal(target.best, target.spread, shape)
        state = emcee.State(start, random_state=np.random.RandomState(seed).get_state())
        sampler = emcee.EnsembleSampler(
            *shape, target.log_density, moves=self.move(), vectorize=True
        )
        _, seconds = with_cpu_seconds(lambda: sampler.run_mcmc(state, self.burn_in + self.steps))
        states = sampler.get_chain(discard=self.burn_in).swapaxes(0, 1)
        return Sampled(target.in_users_units(states), seconds)
