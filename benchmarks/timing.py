"""Measuring side by side. A contender maps a round's seed to its figure."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from metrofit.arrays import Array

T = TypeVar("T")
Contender = Callable[[int], float]


def take_turns(rounds: int, *contenders: Contender, seconds: float = math.inf) -> Array:
    """Call each contender in each round, after one round that only warms them up.

    Taking turns lets a busy spell on the machine slow them all. No round starts after `seconds`,
    and a warm-up that lasts so long is the only round. Returns (contenders, rounds).
    """
    deadline, figures = time.perf_counter() + seconds, []
    for seed in range(rounds + 1):
        figures.append([measure(seed) for measure in contenders])
        if time.perf_counter() > deadline:
            break
    return np.array(figures[1:] or figures).T


def milliseconds(call: Callable[[], object]) -> float:
    """Return the wall time of a call."""
    started = time.perf_counter()
    call()
    return 1_000 * (time.perf_counter() - started)


def timed(call: Callable[[int], object]) -> Contender:
    """Make a contender whose figure is the wall time of `call(seed)`, in milliseconds."""
    return lambda seed: milliseconds(lambda: call(seed))


def with_cpu_seconds(call: Callable[[], T]) -> tuple[T, float]:
    """Return what a call returns, and the CPU time that it took."""
    started = time.process_time()
    return call(), time.process_time() - started
