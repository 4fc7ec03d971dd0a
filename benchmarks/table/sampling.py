"""Effective draws per CPU second for a cubic, sampling alone."""

from collections.abc import Iterator
from functools import partial

from benchmarks.options import Options
from benchmarks.peers.judging import Sampled, race, sampled_by
from benchmarks.rows import Comparison
from benchmarks.table.cubics import Case, cases


def measure(options: Options) -> Iterator[Comparison]:
    for case in cases(options.seed):
        ours, theirs = race(options.rounds or case.rounds, partial(_ours, case), case.nutpie.sample)
        yield Comparison(case.label, ours, theirs, "nutpie", at_least=10)


def _ours(case: Case, seed: int) -> Sampled:
    return sampled_by(case.fit(seed))
