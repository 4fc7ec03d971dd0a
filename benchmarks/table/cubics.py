"""The four cubics on which metrofit meets nutpie, compiled once for all the rows that use them."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import metrofit
from benchmarks.peers.nuts import Nutpie
from benchmarks.peers.posterior import Noise, Posterior
from benchmarks.points import Sample, cubic

_DEGREE = 3
_ROUNDS = {100: 15, 10_000: 7}  # by points


class Case(NamedTuple):
    label: str
    sample: Sample
    noise: Noise
    nutpie: Nutpie
    rounds: int

    def fit(self, seed: int) -> metrofit.Fit:
        return metrofit.fit(*self.sample, degrees=[_DEGREE], noise=self.noise, seed=seed)


def cases(seed: int) -> Iterator[Case]:
    for noise, count in product(("normal", "student"), _ROUNDS):
        yield _case(seed, noise, count)


@cache
def _case(seed: int, noise: Noise, count: int) -> Case:
    sample = cubic(seed, count, noise)
    nutpie = Nutpie(Posterior(sample, _DEGREE), noise)
    return Case(f"{count:,} points, {noise} noise", sample, noise, nutpie, _ROUNDS[count])
