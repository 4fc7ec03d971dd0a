"""Weigh the models against each other, and write the result."""

import math
from importlib.metadata import version

import numpy as np
from msgspec.structs import replace
from scipy.special import softmax

from metrofit.arrays import repeatable
from metrofit.errors import InputError
from metrofit.inputs.request import FitRequest
from metrofit.pipeline.isolation import Failed, Job
from metrofit.planning import Plan
from metrofit.prose.summary import summarise
from metrofit.prose.verdict import DOUBTS, find_warnings
from metrofit.results.posterior import MOST_DRAWS, Ensemble
from metrofit.results.scatter import Scatter
from metrofit.results.schema import FitWarning, ModelResult, Result
from metrofit.results.scrutiny import scrutinise

_VERSION = version("metrofit")
_CONTENDER = 0.01  # a model less probable than this cannot make a fit doubtful
_FEWER_DRAWS = 1_000  # that any model keeps


@repeatable()
def compare(request: FitRequest, plan: Plan, jobs: list[Job]) -> tuple[Result, Ensemble]:
    """Turn the finished runs, in the plan's order, into the result and the draws to keep."""
    runs = [job for job in jobs if not isinstance(job, Failed)]
    failures = {job.job: job.reason for job in jobs if isinstance(job, Failed)}
    if not runs:
        reason = next(iter(failures.values()))
        raise InputError(reason, ("formulas" if request.formulas else "priors",))
    plan = replace(plan, skipped=plan.skipped | failures)
    outcomes = [outcome for run in runs for outcome in run.outcomes]
    models = _with_probabilities([outcome.report for outcome in outcomes])
    best = min(models, key=lambda m: (-(m.probability or 0), math.inf if m.sse is None else m.sse))
    contends = [m.probability is None or m.probability >= _CONTENDER for m in models]
    contenders = [outcome for outcome, matters in zip(outcomes, contends, strict=True) if matters]
    winner = outcomes[models.index(best)]
    findings = scrutinise(request, plan, winner)
    warnings = list(find_warnings(plan, findings, contenders))
    if request.source and request.source.skipped:
        warnings.append(FitWarning(code="rows_skipped", message=request.source.skipped))
    # The summary is about the best model, though any contender's chains bear on its probability.
    codes = {warning.code for warning in find_warnings(plan, findings, [winner])}
    codes |= {warning.code for warning in warnings if warning.code == "not_converged"}
    result = Result(
        summary=summarise(request, best, models, findings, codes),
        verdict="doubtful" if any(warning.code in DOUBTS for warning in warnings) else "trusted",
        warnings=warnings,
        n=plan.projection.n,
        seed=plan.settings.seed,
        noise=plan.noise.kind,
        error_bars=None if request.y_error is None else plan.noise.bars,
        outliers=findings.outliers,
        best=best.name,
        models=models,
    )
    return result, Ensemble(
        posteriors={
            model.name: outcome.posterior.thin(_draws_to_keep(model, best))
            for model, outcome in zip(models, outcomes, strict=True)
        },
        shares={m.name: m.probability for m in models if m.probability} or {best.name: 1.0},
        best=best.name,
        level=plan.settings.level,
        scatter=Scatter.of(request, plan.noise.kind),
        traces={run.job: run.trace for run in runs},
        warmup=plan.settings.warmup,
        x_origin=request.x_origin,
        digested=any(peak.digest for peak in plan.peaks.values()),
        version=_VERSION,
    )


def _draws_to_keep(model: ModelResult, best: ModelResult) -> int:
    """Redis is memory, so a runner-up keeps only its share of the draws that the bands pool."""
    if model is best or model.probability is None:
        return MOST_DRAWS
    return max(round(model.probability * MOST_DRAWS), _FEWER_DRAWS)


def _with_probabilities(models: list[ModelResult]) -> list[ModelResult]:
    """Give each model its share of the evidence, under the samplers that measure it."""
    if any(model.log_evidence is None for model in models):
        return models
    shares = softmax(np.array([model.log_evidence for model in models], dtype=float)).tolist()
    return [m.model_copy(update={"probability": p}) for m, p in zip(models, shares, strict=True)]
