"""Effective draws per CPU second for a cubic, over the whole `fit` call."""

from collections.abc import Iterator
from functools import partial

from benchmarks.options import Options
from benchmarks.peers.judging import Sampled, race, sampled_by
from benchmarks.rows import Comparison
from benchmarks.table.cubics import Case, cases
from benchmarks.timing import with_cpu_seconds
from metrofit.samplers.diagnostics import measure_mixing


def measure(options: Options) -> Iterator[Comparison]:
    for case in cases(options.seed):
        rounds = options.rounds or case.rounds
        ours, theirs = race(rounds, partial(_whole_call, case), partial(_diagnosed_nutpie, case))
        yield Comparison(case.label, ours, theirs, "nutpie, diagnosed", at_least=3)


def _whole_call(case: Case, seed: int) -> Sampled:
    fit, seconds = with_cpu_seconds(lambda: case.fit(seed))
    return Sampled(sampled_by(fit).draws, seconds)


def _diagnosed_nutpie(case: Case, seed: int) -> Sampled:
    draws, sampling = case.nutpie.sample(seed)
    _, diagnosing = with_cpu_seconds(lambda: measure_mixing(draws))
    return Sampled(draws, sampling + diagnosing)
