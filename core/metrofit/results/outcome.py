"""What one model's draws say, before it is compared with the others."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from metrofit.arrays import Array, finite
from metrofit.errors import InputError
from metrofit.models.base import BestFit, Model
from metrofit.models.family import Family
from metrofit.models.formula_curve import FormulaCurve
from metrofit.models.pointwise import FormulaModel
from metrofit.planning import Plan
from metrofit.results.equations import write_equation
from metrofit.results.looseness import loose_parameters
from metrofit.results.posterior import Posterior, interval
from metrofit.results.schema import Diagnostics, Estimate, ModelResult, Parameter
from metrofit.samplers.diagnostics import Mixing, measure_mixing
from metrofit.samplers.record import Best, Draws

MOST_DRAWS = 4_000  # kept of one model, over all its chains
_FEWEST_VISITS = 40  # to a degree, for its intervals to mean anything


class Outcome(Struct, frozen=True):
    report: ModelResult  # its probability is known already only if it is a share of visits
    posterior: Posterior
    converged: bool
    undetermined: bool  # no point is spare, so nothing tells the noise
    loose: list[str] = []  # parameters that the points leave unbounded
    cut_short: bool = False  # by the time limit


class Sampled(NamedTuple):
    """What a run has gathered."""

    draws: Draws
    best: Best | None
    seconds: float


def conclude(model: Model, sampled: Sampled, plan: Plan) -> Outcome:
    """Summarise and diagnose the draws of one model's own chains."""
    best = model.best_fit() or _best_seen(model, sampled.best)
    states = sampled.draws.states.astype(np.float64)
    posterior = _posterior(model, best, states)
    quantities = _quantities(posterior)
    held = [i for i, name in enumerate(model.curve.parameter_names) if _is_held(model, plan, name)]
    outcome = _outcome(
        model,
        best,
        posterior,
        measure_mixing(np.delete(quantities, held, axis=0)),
        sampled,
        plan,
        log_evidence=_log_evidence(model, sampled.draws, plan),
    )
    if not isinstance(model, FormulaModel):
        return outcome
    return replace(outcome, loose=loose_parameters(model))


def conclude_family(family: Family, sampled: Sampled, plan: Plan) -> list[Outcome]:
    """Share out the draws of chains that moved between models. The whole chains are diagnosed."""
    states, visits = sampled.draws.states.astype(np.float64), sampled.draws.visits
    sse = family.score(states.reshape(-1, states.shape[-1])).sse.reshape(states.shape[:2])
    # Chains may rightly never leave one degree, so only their error and a free σ must keep moving.
    moving = [sse] if plan.noise.sigma_given else [sse, family.decode(states)[1]]
    mixing = measure_mixing(np.array(moving), labels=family.degree_of(states))
    outcomes = []
    for index, model in enumerate(family.members):
        own, best = family.visits(states, index), model.best_fit()
        assert best is not None
        posterior = _posterior(model, best, own, enough=own[..., 0].size >= _FEWEST_VISITS)
        share = float(visits[index] / visits.sum())
        outcomes.append(_outcome(model, best, posterior, mixing, sampled, plan, probability=share))
    return outcomes


def describe(estimates: Array, origins: Array, offsets: Array, level: float) -> list[Estimate]:
    """Summarise quantities whose draws are `origins` plus `offsets` (quantities, draws)."""
    units = np.abs(offsets).max(axis=1)  # so that squares neither overflow nor underflow
    units[units == 0] = 1
    scaled = offsets / units[:, None]
    mean, sd = origins + units * scaled.mean(axis=1), units * scaled.std(axis=1)
    low, high = (origins + units * end for end in interval(scaled, level))
    return [
        Estimate(**dict(zip(Estimate.model_fields, map(finite, row), strict=True)))
        for row in zip(estimates, mean, sd, low, high, strict=True)
    ]


def _log_evidence(model: Model, draws: Draws, plan: Plan) -> float:
    if (exact := model.exact_log_evidence()) is not None:
        return exact
    if math.isfinite(draws.log_evidence) or not (peak := plan.peaks.get(model.curve.name)):
        return draws.log_evidence
    # No proposal had any weight. Laplace's figure still ranks it, and the verdict doubts it.
    return peak.mode.log_evidence


def _is_held(model: Model, plan: Plan, name: str) -> bool:
    """Say whether a parameter stays still by design."""
    if isinstance(curve := model.curve, FormulaCurve):
        return curve.parameter_names.index(name) not in curve.moving
    return name in plan.settings.priors and plan.settings.priors[name].fixed is not None


def _best_seen(model: Model, seen: Best | None) -> BestFit:
    if seen is None or not math.isfinite(seen.log_weight):
        raise InputError(
            f"Every state tried for {model.curve.name} has zero likelihood: the points are too far "
            "from this sampler's range. Rescale them, or use the default sampler.",
            ("sampler",),
        )
    offsets, sigma = model.decode(seen.position)
    return BestFit(model.origin + offsets, float(sigma), seen.sse)


def _posterior(model: Model, best: BestFit, states: Array, enough: bool = True) -> Posterior:
    offsets, sigma = model.decode(states)
    return Posterior(
        model.curve,
        best.coefficients,
        (offsets + (model.origin - best.coefficients)).astype(np.float32, order="C"),
        sigma.astype(np.float32, order="C"),
        model.noise.unit,
        model.noise.sigma_given,
        has_intervals=enough and (model.noise.sigma_given or model.spare_points > 0),
        unknowable=model.curve.tangled if isinstance(model.curve, FormulaCurve) else [],
    )


def _quantities(posterior: Posterior) -> Array:
    """Return (quantities, chains, draws): the parameters' offsets, and σ unless it is given.

    Offsets rather than values, since on exact data the values differ by less than their rounding.
    """
    offsets, sigma = posterior.in_user_units()
    return offsets if posterior.sigma_given else np.concatenate([offsets, [sigma]])


def _outcome(
    model: Model,
    best: BestFit,
    posterior: Posterior,
    mixing: Mixing,
    sampled: Sampled,
    plan: Plan,
    log_evidence: float = math.nan,
    probability: float | None = None,
) -> Outcome:
    curve, draws = model.curve, sampled.draws
    origins = estimates = curve.parameters(best.coefficients)
    if not model.noise.sigma_given:
        estimates = np.append(estimates, model.noise.unit * best.sigma)
        origins = np.append(origins, 0)
    if posterior.has_intervals:
        offsets = _quantities(posterior).reshape(len(estimates), -1)
        described = describe(estimates, origins, offsets, plan.settings.level)
    else:
        described = [Estimate(estimate=finite(estimate)) for estimate in estimates]
    parameters = [
        Parameter(name=name, estimate=found.estimate)
        if name in posterior.unknowable
        else Parameter(name=name, **dict(found))
        for name, found in zip(curve.parameter_names, described, strict=False)
    ]
    typed = curve if isinstance(curve, FormulaCurve) and curve.degree is None else None
    total = plan.total_squares
    report = ModelResult(
        name=curve.name,
        degree=curve.degree,
        formula=typed.text if typed else None,
        preset=typed.preset if typed else None,
        probability=probability,
        log_evidence=finite(log_evidence),
        sse=finite(best.sse),
        r_squared=finite(1 - best.sse / total) if 0 < total < math.inf else None,
        parameters=parameters,
        sigma=None if model.noise.sigma_given else described[-1],
        equation=write_equation(posterior),
        theta=best.coefficients.tolist() if plan.settings.sampler == "classic" else None,
        diagnostics=Diagnostics(
            ess=mixing.ess,
            r_hat=mixing.r_hat,
            acceptance=draws.acceptance,
            chains=len(draws.moves),
            draws=draws.count,
            seconds=sampled.seconds,
        ),
    )
    undetermined = not model.noise.sigma_given and model.spare_points <= 0
    return Outcome(report, posterior.thin(MOST_DRAWS), mixing.trusted, undetermined)
