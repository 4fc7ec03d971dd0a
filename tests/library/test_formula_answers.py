"""What is asked of a fitted formula: predictions, inversions, derived values and equations."""

import re
import shutil

import numpy as np
import pytest
from scipy import optimize, stats

import metrofit
from metrofit import InputError
from tests.library import equation_readers
from tests.library.decay import TRUTH, X, Y, decay, fit_decay, parameters
from tests.library.samples import LINE_X, LINE_Y, estimates

ERRORS = np.random.default_rng(2).normal(0, 0.01, len(X))


@pytest.fixture(scope="module")
def fit():
    return fit_decay()


def test_bands_match_the_delta_method(fit):
    best, covariance = optimize.curve_fit(decay, X, Y, TRUTH)
    gradient = optimize.approx_fprime(best, lambda values: decay(3.0, *values))
    variance, t = gradient @ covariance @ gradient, stats.t.ppf(0.975, len(X) - 3)
    noise = fit.result.best_model.sse / (len(X) - 3)
    at = {name: values[0] for name, values in fit.predict([3]).items() if name != "model"}
    assert at["y"] == pytest.approx(decay(3.0, *best))
    assert at["high"] - at["low"] == pytest.approx(2 * t * variance**0.5, rel=0.08)
    assert at["new_high"] - at["new_low"] == pytest.approx(2 * t * (variance + noise) ** 0.5, 0.05)


def test_a_prediction_where_the_formula_has_no_value_is_null():
    found = metrofit.fit(X + 1, np.log(X + 1) + ERRORS, formulas=["logarithm"]).predict([-1, 1])
    assert [found[name][0] for name in ("y", "low", "new_high")] == [None] * 3
    assert found["y"][1] == pytest.approx(0, abs=0.02)


def test_inverting_solves_the_formula(fit):
    a, tau, c = estimates(fit)
    crossed, missed = fit.invert([2, -5])
    (root,) = crossed["roots"]
    assert root["x"] == pytest.approx(-tau * np.log((2 - c) / a))
    assert fit.predict([root["low"]])["new_low"] == pytest.approx([2], abs=0.01)
    assert missed["roots"] == []


def test_a_pole_is_no_crossing():
    fit = metrofit.fit(X, 2 / (X - 5) + ERRORS, formulas=["a/(x - b)"], seed=1)
    above, between = fit.invert([1, 0])
    assert [root["x"] for root in above["roots"]] == pytest.approx([7], abs=0.02)
    assert between["roots"] == []


def test_a_peak_is_crossed_on_each_side():
    fit = metrofit.fit(X, np.exp(-((X - 5) ** 2) / 2) + ERRORS, formulas=["gaussian"], seed=1)
    roots = fit.invert([np.exp(-0.5)])[0]["roots"]
    assert [root["x"] for root in roots] == pytest.approx([4, 6], abs=0.03)


def test_deriving_carries_the_draws_through_the_expression(fit):
    tau, half_life = parameters(fit)["tau"], fit.derive("log(2)*tau")
    expected = {name: np.log(2) * getattr(tau, name) for name in half_life}
    assert half_life == pytest.approx(expected, rel=1e-4)
    draws, total = fit.draws(), fit.derive("A + c", level=0.5)
    quartiles = np.quantile(draws["A"] + draws["c"], [0.25, 0.75])
    assert [total["low"], total["high"]] == pytest.approx(quartiles, rel=1e-4)


def test_deriving_works_on_a_polynomial():
    line = metrofit.fit(LINE_X, LINE_Y, degrees=[0, 1], seed=1)
    assert line.derive("-c0/c1")["estimate"] == pytest.approx(-1.04 / 1.99)
    assert line.derive("2c0", model="degree-0")["estimate"] == pytest.approx(2 * LINE_Y.mean())


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("k*tau", "no parameter 'k'. It has A, tau, c"),
        ("x*tau", "no parameter 'x'"),
        ("log(-tau)", "no finite value"),
        ("tau +", "position 6"),
    ],
)
def test_what_cannot_be_derived_is_refused(fit, expression, message):
    with pytest.raises(InputError, match=message):
        fit.derive(expression)


@pytest.fixture(
    scope="module",
    params=["a*exp(-(x - m)^2/(2*w^2)) - c", "a - b*ln(x + 1)/(1 + x)^k", "-a*x^2 + b*atan(-x)"],
)
def written(request):
    y = 1e-7 * (Y if "ln" in request.param else 3 * np.exp(-((X - 4) ** 2) / 8) + ERRORS)
    fit = metrofit.fit(X, y, formulas=[request.param], noise="normal", seed=1)
    return fit.result.best_model.equation, np.array(fit.predict(X)["y"])


def run(source):
    names = vars(np) | {"ln": np.log, "atan": np.arctan, "x": X}
    return eval(source.removeprefix("y = ").replace("^", "**"), names)


def test_the_copyable_equations_give_the_curve(written):
    equation, curve = written
    cells = equation.spreadsheet.removeprefix("=").replace("A2", "x").lower()
    assert not re.search(r"(?<![\w)])-[\w.]+\^", cells), "a spreadsheet negates before it raises"
    for source in (equation.python, cells):
        np.testing.assert_allclose(run(source), curve, rtol=1e-10, atol=1e-20)


def test_the_c_equation_gives_the_curve(written, tmp_path):
    if not (compiler := shutil.which("cc")):
        pytest.skip("there is no C compiler")
    equation, curve = written
    printed = equation_readers.c(equation.c, X, compiler, tmp_path)
    np.testing.assert_allclose(printed, curve, rtol=1e-10, atol=1e-20)


def test_the_rounded_equations_give_the_curve_closely(written):
    equation, curve = written
    latex = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", equation.latex).replace("}{", ")/(")
    for typeset, plain in {r"\\,| \\cdot ": "*", r"\\(left|right|frac)?": "", "{": "("}.items():
        latex = re.sub(typeset, plain, latex)
    for source in (equation.text, latex.replace("}", ")")):
        np.testing.assert_allclose(run(source), curve, atol=0.005 * np.ptp(curve))


def test_numbers_too_small_to_square_are_not_blamed_on_a_point():
    with pytest.raises(metrofit.InputError, match="Rescale x or y"):
        metrofit.fit(X, Y * 1e-200, formulas=["a*exp(-x/tau) + c"])
