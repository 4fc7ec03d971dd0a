"""The sampler and the evidence, against answers that are known exactly."""

import numpy as np
import pytest
from msgspec.structs import astuple, replace
from scipy import stats

import metrofit
from metrofit import pipeline
from metrofit.inputs.request import FitRequest
from metrofit.models.base import Gaussian, Score
from metrofit.samplers import adaptive
from metrofit.samplers.proposal import Proposal, tune
from metrofit.scan import accept_scan
from tests.library.exact_posterior import ExactPosterior, assert_draws_match_exact_posterior
from tests.library.samples import LINE_X, LINE_Y, noisy_cubic

PROBLEMS = {
    "cubic": (*noisy_cubic(), 3),
    "too low a degree": (*noisy_cubic(), 0),
    "too high a degree": (*noisy_cubic(), 8),
    "many points": (*noisy_cubic(10_000), 3),
    "three spare points": (LINE_X, LINE_Y, 1),
    "one spare point": (LINE_X, LINE_Y, 3),
}
each_problem = pytest.mark.parametrize(("x", "y", "degree"), PROBLEMS.values(), ids=PROBLEMS)


@each_problem
def test_draws_match_the_exact_posterior(x, y, degree):
    assert_draws_match_exact_posterior(x, y, degree)


@each_problem
def test_the_check_fails_a_sampler_without_its_hastings_correction(x, y, degree, monkeypatch):
    class Uncorrected(Proposal, frozen=True):
        def log_density_from(self, standard):
            return np.zeros(len(standard))

    monkeypatch.setattr(adaptive, "tune", lambda *given: Uncorrected(*astuple(tune(*given))))
    with pytest.raises(AssertionError, match="does not follow its exact posterior"):
        assert_draws_match_exact_posterior(x, y, degree, draws=32_000)


@each_problem
def test_both_log_evidences_match_the_integral(x, y, degree):
    plan = pipeline.plan(FitRequest.check({"x": x, "y": y, "degrees": [degree], "seed": 1}))
    run, _ = pipeline.advance(plan, pipeline.start(plan, plan.jobs[0]), budget=np.inf)
    integral = ExactPosterior(x, y, degree).log_evidence
    assert run.outcomes[0].report.log_evidence == pytest.approx(integral, abs=0.001)
    assert run.draws.log_evidence == pytest.approx(integral, abs=0.05)


def test_probabilities_are_the_normalised_evidence():
    models = metrofit.fit(LINE_X, LINE_Y, degrees=[2, 0, 4, 1], seed=1).result.models
    odds = np.exp([ExactPosterior(LINE_X, LINE_Y, model.degree).log_evidence for model in models])
    assert [model.probability for model in models] == pytest.approx(odds / odds.sum(), rel=0.01)


class LogGamma:
    """The log of a gamma variable: skewed, and handed over with a poor approximation."""

    exact = stats.loggamma(3)

    def score(self, states):
        return Score(3 * states[:, 0] - np.exp(states[:, 0]), states[:, 0])

    def approximate(self):
        return Gaussian(np.zeros(1), np.eye(1))


@pytest.mark.parametrize("local_steps", [0, 200], ids=["independent moves", "warm-up moves"])
def test_each_kind_of_move_settles_on_a_skewed_target(local_steps):
    rng, target = np.random.default_rng(1), LogGamma()
    sampler = adaptive.Adaptive.start(rng, target, chains=2_000, warmup=0)
    _, block = replace(sampler, local_steps=local_steps).step(rng, target, 200)
    assert stats.kstest(block.positions[:, -1, 0], target.exact.cdf).pvalue > 0.001


def test_a_proposal_outside_the_support_or_scored_nan_is_refused():
    proposed = np.array([[np.nan, -np.inf, 1.0, np.nan, 2.0]])
    held = accept_scan(np.random.default_rng(1), np.zeros(1), proposed)
    assert held.tolist() == [[0, 0, 3, 3, 5]]


@pytest.mark.parametrize("spread", [0.01, 0.2, 1, 10])
def test_the_accept_scan_decides_as_a_plain_loop_would(spread):
    rng = np.random.default_rng(1)
    proposed, current = rng.normal(0, spread, (3, 2_000)), np.array([-np.inf, 0, 8])
    proposed[:, rng.choice(2_000, 20)] = [np.nan, -np.inf] * 10
    slack = np.random.default_rng(2).standard_exponential(proposed.shape)
    for chain, found in enumerate(accept_scan(np.random.default_rng(2), current, proposed)):
        weight, held = current[chain], [0]
        for step, offered in enumerate(proposed[chain]):
            moves = offered + slack[chain, step] > weight
            weight = offered if moves else weight
            held.append(step + 1 if moves else held[-1])
        assert found.tolist() == held[1:]
