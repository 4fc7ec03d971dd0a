"""What every sampler shares: the chains' state, and a block of their steps."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from metrofit.arrays import Array, Indexes, Mask
from metrofit.scan import accept_scan


class State(Struct, frozen=True):
    """Where the chains are."""

    position: Array  # (chains, size)
    log_weight: Array  # (chains,): the log of the target's density over the proposal's
    sse: Array  # (chains,)


class Block(NamedTuple):
    """Where the chains were after each of some steps."""

    positions: Array  # (chains, steps, size)
    log_weight: Array  # (chains, steps)
    sse: Array  # (chains, steps)
    accepted: Mask  # (chains, steps)
    # (chains, steps): the log weights of proposals that do not depend on the state, accepted or
    # not. Their mean weight is the evidence.
    offered: Array | None = None
    members: Indexes | None = None  # (chains, steps), when the chains move between models

    @property
    def end(self) -> State:
        return State(*(each[:, -1].copy() for each in (self.positions, self.log_weight, self.sse)))

    def after(self, steps: int) -> "Block":
        """Leave out the first few steps."""
        return Block._make(each if each is None else each[:, steps:] for each in self)


def independence_steps(
    rng: Generator, state: State, positions: Array, log_weights: Array, sse: Array
) -> Block:
    """Deal scored proposals (chains × steps, ...) out to the chains, and offer them in turn."""
    chains = len(state.position)
    offered = log_weights.reshape(chains, -1)
    held = accept_scan(rng, state.log_weight, offered)
    steps, chain = offered.shape[1], np.arange(chains)[:, None]
    rows = np.where(held > 0, chains + chain * steps + held - 1, chain)

    def follow(start: Array, proposed: Array) -> Array:
        taken: Array = np.concatenate([start.T, proposed.T], axis=-1).take(rows, axis=-1)
        return taken

    return Block(
        follow(state.position, positions).transpose(1, 2, 0),
        follow(state.log_weight, log_weights),
        follow(state.sse, sse),
        accepted=held == np.arange(1, steps + 1),
        offered=offered,
    )
