"""The proposal that is learnt for curved posteriors, and runs that learn one on the way."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import metrofit
from metrofit import pipeline
from metrofit.models.base import Gaussian, Score
from metrofit.packing import pack, unpack
from metrofit.samplers import diagnostics
from metrofit.samplers.adaptive import Adaptive
from metrofit.samplers.record import Draws
from tests.library.decay import fit_decay
from tests.library.samples import numbers


class Banana:
    """u and v - u² are independent standard normals, so the evidence is 1."""

    def score(self, states):
        u, v = states.T
        return Score(stats.norm.logpdf(u) + stats.norm.logpdf(v - u * u), 0 * u)

    def approximate(self):
        return Gaussian(np.zeros(2), np.eye(2))


def test_a_learnt_mixture_samples_a_curved_density_exactly_and_moves_more():
    rng, target = np.random.default_rng(0), Banana()
    plain = Adaptive.start(rng, target, chains=4, warmup=0)
    learnt = plain.refined(rng, target, plain.proposal.mean[None])
    before, after = (sampler.step(rng, target, 5_000)[1] for sampler in (plain, learnt))
    u, v = after.positions[:, 100::10].reshape(-1, 2).T
    assert stats.kstest(u, "norm").pvalue > 0.001
    assert stats.kstest(v - u * u, "norm").pvalue > 0.001
    assert logsumexp(after.offered) - np.log(after.offered.size) == pytest.approx(0, abs=0.02)
    assert after.accepted.mean() > before.accepted.mean() + 0.1


@pytest.mark.parametrize("sticks", [False, True])
def test_slicing_and_storing_never_change_a_formulas_numbers(sticks, monkeypatch):
    monkeypatch.setattr(diagnostics, "MIN_ESS", 4_000)  # so that the run is extended
    monkeypatch.setattr(Draws, "sticks", sticks)
    whole = fit_decay(priors={"c": {"normal": [1, 0.5]}})
    found = unpack(pack(pipeline.search(whole.request, "formula-1")), pipeline.Found)
    plan = unpack(pack(pipeline.plan(whole.request, [found])), pipeline.Plan)
    run, steps = pipeline.start(plan, "formula-1"), []
    while not run.finished:
        run, events = pipeline.advance(plan, unpack(pack(run), pipeline.Job), budget=0)
        steps += events[0].payload()["step"]

    sliced = metrofit.Fit(whole.request, *pipeline.compare(whole.request, plan, [run]))
    assert numbers(sliced) == numbers(whole)
    np.testing.assert_equal([sliced.draws(), sliced.trace()], [whole.draws(), whole.trace()])
    assert steps == sorted(set(steps))
    assert (run.sampler.mixture is not None, run.warmup > plan.settings.warmup) == (sticks, sticks)
