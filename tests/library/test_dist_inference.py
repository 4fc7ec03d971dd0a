"""`prior` and `mh` against exact posteriors, and the manual's examples."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from metrofit import InputError
from metrofit.dist import Choice, Normal, Uniform, condition, linear, mh, point, points, prior

DATA = [(0.0, 0.4), (1.0, 1.3), (2.0, 1.9), (-1.0, -0.1)]
X, Y = np.transpose(DATA)
DESIGN = np.column_stack([X, np.ones_like(X)])


def seen_at(y, model):
    return condition(lambda mean: Normal(mean, 1).log_pdf(y), model)


def test_a_line_matches_its_exact_posterior():
    chain = np.array(mh(100, 100_000, points(DATA, linear)).sample(seed=1))
    covariance = np.linalg.inv(DESIGN.T @ DESIGN + np.eye(2))
    assert chain.shape == (2, 100_000)
    assert_allclose(chain.mean(axis=1), covariance @ DESIGN.T @ Y, atol=0.012)
    assert_allclose(np.cov(chain), covariance, atol=0.008)


def test_the_mean_weight_is_the_evidence():
    _, log_weight = prior(points(DATA, linear)).sample(seed=1, size=100_000)
    exact = stats.multivariate_normal(cov=DESIGN @ DESIGN.T + np.eye(len(X))).pdf(Y)
    assert np.exp(log_weight).mean() == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize("data", [DATA, DATA[:1], [], [(2, 1), (2, 3)], [(1e9, 1), (1e9 + 1, 2)]])
def test_points_weighs_as_each_point_does(data):
    model = linear
    for x, y in data:
        model = point(model, x, y)
    _, one_by_one = prior(model).sample(seed=1, size=20)
    _, at_once = prior(points(iter(data), linear)).sample(seed=1, size=20)
    assert_allclose(at_once, one_by_one, rtol=1e-12)


def test_a_condition_inside_a_bind_counts():
    model = Normal().bind(lambda a: seen_at(3, Normal(a, 1)).map(lambda b: {"a": a, "b": b}))
    chain = mh(100, 100_000, model).sample(seed=1)
    assert_allclose([chain["a"].mean(), chain["b"].mean()], [1, 2], atol=0.03)


def test_a_discrete_model_follows_bayes_rule():
    def heads(coin):
        chance = np.where(coin == "fair", 0.5, 0.9)
        return Choice(["H", "T"], [chance, 1 - chance]).log_pdf("H")

    chain = mh(100, 50_000, condition(heads, Choice(["fair", "bent"], [3, 1]))).sample(seed=1)
    assert (chain == "bent").mean() == pytest.approx(0.9 / 2.4, abs=0.01)


def test_a_chain_keeps_its_place_from_block_to_block():
    chain = mh(20_000, 50_000, condition(lambda x: 1e12 * x, Uniform())).sample(seed=1)
    assert chain.shape == (50_000,)
    assert chain[0] > 0.999
    assert (np.diff(chain) >= 0).all()


@pytest.mark.parametrize("ruled_out", [-math.inf, math.nan])
def test_no_chain_holds_a_value_of_zero_weight(ruled_out):
    model = condition(lambda x: np.where(x > 0.999, 0, ruled_out), Uniform())
    assert (mh(0, 5, model).sample(seed=1, size=20) > 0.999).all()


@pytest.mark.parametrize("size", [None, 100])
@pytest.mark.parametrize("ruled_out", [-math.inf, math.nan])
def test_a_model_with_no_weight_anywhere_is_refused(ruled_out, size):
    with pytest.raises(InputError, match="zero weight"):
        mh(10, 10, condition(lambda _: ruled_out, Normal())).sample(seed=1, size=size)


def test_chains_are_values_like_any_other():
    chains = mh(30, 2, seen_at(2, Normal()))
    assert_array_equal(chains.map(np.negative).sample(seed=1), -chains.sample(seed=1))
    draws = chains.bind(lambda chain: Normal(chain[:, -1], 1)).sample(seed=1, size=5_000)
    assert_allclose([draws.mean(), draws.var()], [1, 1.5], atol=0.08)


@pytest.mark.parametrize("size", [1, 3])
def test_a_chain_inside_a_bind_belongs_to_its_own_draw(size):
    def posterior(centre):
        return mh(20, 1_000, seen_at(centre + 1, Normal(centre, 1))).map(lambda x: (centre, x))

    centre, chain = Uniform(0, 1_000).bind(posterior).sample(seed=1, size=size)
    assert_allclose(chain.mean(axis=1) - centre, 0.5, atol=0.12)
