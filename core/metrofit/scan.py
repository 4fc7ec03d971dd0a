"""The accept scan: the one part of independence Metropolis-Hastings that goes step by step.

A proposal is accepted if its bar, which is its log weight less log(Uniform), is above the log
weight that the chain holds. After any step a chain holds at least the weight of that step's
proposal. So a bar that is not above the weight proposed just before is refused whatever came
earlier, and any other refusal directly follows a refusal. Only those need a loop.
"""

import sys

import numpy as np
from numpy.random import Generator

from metrofit.arrays import Array, Indexes, Mask

_WORTH_SIFTING = 0.03  # the share of sure refusals above which numpy drops them before the loop


def accept_scan(rng: Generator, current: Array, proposed: Array) -> Indexes:
    """Run independence Metropolis-Hastings over proposals whose log weights are known.

    `current` is (chains,) and `proposed` is (chains, steps). Returns (chains, steps): which
    proposal each chain holds after each step, counting from 1, with 0 for where it started.
    """
    # The chains are laid end to end, each behind its start, whose bar clears any weight.
    weights = np.concatenate([current[:, None], proposed], axis=1)
    bars = np.full(weights.shape, np.inf)
    # -Exp(1) is log(Uniform) with no risk of log(0); NaN compares false, so it rejects.
    bars[:, 1:] = proposed + rng.standard_exponential(proposed.shape)
    weights = np.fmin(np.fmax(weights, -np.inf), sys.float_info.max)
    accepted = _accepted(bars.ravel(), weights.ravel())
    held = accepted.reshape(weights.shape) * np.arange(weights.shape[1])
    return np.maximum.accumulate(held[:, 1:], axis=1)


def _accepted(bars: Array, weights: Array) -> Mask:
    """Decide one sequence of steps, the first of which is accepted."""
    accepted = np.ones(len(bars), dtype=bool)
    accepted[1:] = bars[1:] > weights[:-1]
    if np.count_nonzero(accepted) < (1 - _WORTH_SIFTING) * len(bars):
        left = np.flatnonzero(accepted)
        accepted[left] = _accepted(bars[left], weights[left])
        return accepted
    # Buffers give and take plain numbers, several times faster than an array's items.
    hopeful, step = bytearray(accepted.data), 0
    each_bar, each_weight = np.append(bars, np.inf).data, weights.data
    while (step := hopeful.find(False, step)) > 0:
        held = each_weight[step - 1]
        while not each_bar[step] > held:
            hopeful[step] = False
            step += 1
    return np.frombuffer(hopeful, dtype=np.bool_)
