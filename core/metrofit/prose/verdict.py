"""What is wrong with a fit, and whether that makes it doubtful."""

from collections.abc import Iterator

from metrofit.inputs.samplers import SamplerName
from metrofit.inputs.settings import NoiseKind
from metrofit.limits import MAX_MODEL_SECONDS
from metrofit.planning import Plan
from metrofit.prose.wording import listed, model_phrase, sentence, significant
from metrofit.results.outcome import Outcome
from metrofit.results.schema import FitWarning, WarningCode
from metrofit.results.scrutiny import Findings
from metrofit.samplers.diagnostics import MAX_R_HAT, MIN_ESS

DOUBTS: frozenset[WarningCode] = frozenset({"not_converged", "no_spare_points", "not_identifiable"})

_STUCK = 0.05  # chains that accept fewer proposals than this are not merely slow
_EXTREME = 1e135  # near where a search stops, since the square of such a number overflows
_USE_DEFAULT = 'the default sampler, "adaptive", which tunes itself'


def find_warnings(
    plan: Plan, findings: Findings, contenders: list[Outcome]
) -> Iterator[FitWarning]:
    """Yield the warnings. `contenders` are the models probable enough to matter."""
    for name, reason in plan.skipped.items():
        code: WarningCode = "formula_failed" if name.startswith("formula") else "degree_skipped"
        yield FitWarning(
            code=code,
            message=reason if reason.startswith("Degree") else f"{name} was left out: {reason}",
        )
    for outcome in contenders:
        yield from _ambiguities(plan, outcome)
        if outcome.undetermined:
            message = (
                f"{model_phrase(outcome.report)} has as many coefficients as there are points, so "
                "it fits them whatever they are. Add a point to get intervals"
            )
            yield FitWarning(code="no_spare_points", message=sentence(message))
    unsettled = [o for o in contenders if not o.undetermined and (o.cut_short or not o.converged)]
    # Under jump, the degrees share their chains and so their complaint.
    for message in dict.fromkeys(_not_converged(o, plan.settings.sampler) for o in unsettled):
        yield FitWarning(code="not_converged", message=message)
    yield from _misfits(plan, findings)


def _ambiguities(plan: Plan, outcome: Outcome) -> Iterator[FitWarning]:
    model, tangled = model_phrase(outcome.report), outcome.posterior.unknowable
    if tangled:
        trouble = f"tell {listed(tangled)} apart" if len(tangled) > 1 else f"determine {tangled[0]}"
        yield FitWarning(
            code="not_identifiable",
            message=f"The points cannot {trouble} in {model}: other values give the same curve. "
            "Fix a parameter's value, or simplify the formula.",
        )
    if extreme := _extreme_parameters(outcome):
        yield FitWarning(
            code="not_identifiable",
            message=f"Floating point cannot follow {listed(extreme)} in {model} any further, so a "
            "better fit may lie beyond. If x is far from zero, subtract its first value in the "
            "formula, as in A*exp(-(x - 2000)/tau).",
        )
    if outcome.loose:
        yield FitWarning(
            code="not_identifiable",
            message=f"The points do not bound {listed(outcome.loose)} in {model}: values far "
            "beyond the interval fit about as well. Measure over a wider range of x, or give a "
            "prior or a fixed value.",
        )
    elif (peak := plan.peaks.get(outcome.report.name)) and peak.rival:
        values = listed([f"{name} = {significant(value, 4)}" for name, value in peak.rival.items()])
        yield FitWarning(
            code="several_solutions",
            message=f"There is a second solution for {model}: {values} fit about as well. The "
            "intervals are for the first alone. A bound or a prior can choose between them.",
        )


def _extreme_parameters(outcome: Outcome) -> list[str]:
    if outcome.report.formula is None:
        return []
    sizes = {each.name: abs(each.estimate or 1) for each in outcome.report.parameters}
    return [name for name, size in sizes.items() if not 1 / _EXTREME < size < _EXTREME]


def _misfits(plan: Plan, findings: Findings) -> Iterator[FitWarning]:
    if findings.exact:
        yield FitWarning(
            code="exact_fit",
            message="The points lie exactly on the curve, so the intervals show only rounding "
            "error. If they are measurements, check that they were not computed or smoothed.",
        )
    if findings.outliers:
        yield FitWarning(code="outliers", message=_outliers(findings.outliers, plan.noise.kind))
    if findings.bars_factor is not None:
        message = _mismatch(findings.bars_factor, widened=plan.noise.bars == "relative")
        yield FitWarning(code="error_bars_mismatch", message=message)
    if findings.pattern:
        yield FitWarning(
            code="pattern_in_residuals",
            message="The residuals show a pattern: the points stay on one side of the curve for "
            "longer than chance allows, so the probabilities and intervals are too confident. Try "
            "another kind of curve, or a narrower range of x.",
        )


def _outliers(outliers: list[int], noise: NoiseKind) -> str:
    indexes = listed([*map(str, outliers[:10]), *(["more"] if len(outliers) > 10 else [])])
    one = len(outliers) == 1
    which = f"The point at index {indexes} is" if one else f"The points at indexes {indexes} are"
    effect = (
        "The fit gives such points little weight."
        if noise == "student"
        else "Under this noise such points count in full: exclude them, or choose student noise."
    )
    return f"{which} too far from the curve to be noise: check the readings. {effect}"


def _mismatch(factor: float, widened: bool) -> str:
    found = f"The scatter is about {significant(factor, 2)} times the error bars"
    if widened:
        return f"{found}: the bars look too small, so the intervals were widened to match."
    effect = (
        "small, so the intervals are too narrow" if factor > 1 else "large, as do the intervals"
    )
    return f'{found}: the bars look too {effect}. To scale them, set error_bars to "relative".'


def _not_converged(outcome: Outcome, sampler: SamplerName) -> str:
    found = outcome.report.diagnostics
    chains = "The chains" + ("" if sampler == "jump" else f" for {model_phrase(outcome.report)}")
    accepted = f"{significant(100 * found.acceptance, 2)}% of their proposals"
    if outcome.cut_short:
        return (
            f"{chains} reached the limit of {MAX_MODEL_SECONDS // 60} minutes after "
            f"{found.draws:,} draws. Ask for fewer draws or chains."
        )
    if found.ess is None:
        return f"{chains} are too short to judge. Ask for more draws."
    if found.acceptance < _STUCK and sampler == "classic":
        return f"{chains} are stuck: they accept {accepted}. Use a smaller step, or {_USE_DEFAULT}."
    if found.acceptance < _STUCK and sampler == "prior":
        return (
            f"{chains} rarely move: they accept {accepted}, since the prior seldom gives a curve "
            f"that fits the points. Use {_USE_DEFAULT}."
        )
    state = "are moving, but too slowly" if sampler == "classic" else "have not converged"
    r_hat = "" if found.r_hat is None else f" and an R-hat of {found.r_hat:.3f}"
    return (
        f"{chains} {state}: they give {significant(found.ess, 2)} effective draws{r_hat}, where "
        f"at least {MIN_ESS} and an R-hat of at most {MAX_R_HAT} are needed. Ask for more draws"
        + (f", or use {_USE_DEFAULT}." if sampler in ("classic", "prior") else ".")
    )
