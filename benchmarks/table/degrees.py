"""Default fits per CPU second, against emcee run on degrees 0 to 5 to the same effective sizes."""

import math
from collections.abc import Iterator

from emcee.moves import DEMove, KDEMove

import metrofit
from benchmarks.options import Options
from benchmarks.peers.ensemble import Emcee
from benchmarks.peers.judging import effective_size, one_thread, sampled_by
from benchmarks.peers.posterior import Posterior
from benchmarks.points import Sample, cubic
from benchmarks.rows import Comparison
from benchmarks.timing import take_turns, with_cpu_seconds

# The stretch and snooker moves, and ensembles of other sizes, take longer on these posteriors.
_SETTINGS = ((DEMove, 256), (DEMove, 512), (KDEMove, 128))
_BURN_IN = 2  # autocorrelation times


def measure(options: Options) -> Iterator[Comparison]:
    sample = cubic(options.seed, 100)

    def ours(seed: int) -> float:
        return with_cpu_seconds(lambda: metrofit.fit(*sample, seed=seed))[1]

    def theirs(seed: int) -> float:
        return sum(run.sample(seed).seconds for run in runs)

    with one_thread():
        models = metrofit.fit(*sample, seed=0).result.models[:6]
        runs = [_quickest(sample, model.degree, model.diagnostics.ess) for model in models]
        rates = 1 / take_turns(options.rounds or 9, ours, theirs)
    yield Comparison("100 points", *rates, "emcee", at_least=20)


def _quickest(sample: Sample, degree: int, ess: float) -> Emcee:
    """Find, by long trials that are not charged to emcee, its quickest run that is worth `ess`."""
    reference = sampled_by(metrofit.fit(*sample, degrees=[degree], noise="normal", seed=0)).draws
    posterior, costs = Posterior(sample, degree), {}
    for move, walkers in _SETTINGS:
        trial = Emcee(posterior, move, walkers)
        draws, seconds = trial.sample(0)
        autocorrelation_time = walkers * trial.steps / effective_size(draws, reference)
        burn_in = math.ceil(_BURN_IN * autocorrelation_time)
        steps = math.ceil(ess / walkers * autocorrelation_time)
        run = Emcee(posterior, move, walkers, burn_in, steps)
        costs[run] = seconds * (burn_in + steps) / (trial.burn_in + trial.steps)
    return min(costs, key=costs.__getitem__)
