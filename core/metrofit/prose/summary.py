"""The answer in a few sentences: which curve, how sure, and what was odd."""

import math

from metrofit.arrays import Array
from metrofit.errors import plural
from metrofit.inputs.request import FitRequest
from metrofit.prose.wording import listed, model_phrase, percent, sentence, significant
from metrofit.results.schema import ModelResult, WarningCode
from metrofit.results.scrutiny import Findings

_PLAUSIBLE = 0.1  # a runner-up this probable is worth a mention
_MOST_NAMED = 3  # outliers


def summarise(
    request: FitRequest,
    best: ModelResult,
    models: list[ModelResult],
    findings: Findings,
    codes: set[WarningCode],
) -> str:
    if best.sigma and best.sigma.estimate is None and "no_spare_points" in codes:
        return sentence(
            f"{model_phrase(best)} passes through the points, "
            "but with none to spare there is no telling how sure that is"
        )
    parts = [
        _misfit(best, models) if findings.pattern else _choice(best, models, codes),
        _noise(request, best, findings),
        _outliers(request, findings.outliers),
    ]
    if "not_identifiable" in codes:
        parts.append("the points do not determine every parameter")
    if "several_solutions" in codes:
        parts.append("there is a second solution that fits about as well")
    if "not_converged" in codes:
        parts.append("the chains have not converged, so do not rely on the intervals")
    return " ".join(sentence(part) for part in parts if part)


def _choice(best: ModelResult, models: list[ModelResult], codes: set[WarningCode]) -> str:
    others = [model for model in models if model is not best]
    if not others:
        return f"{model_phrase(best)} was fitted, and no other curve was tried"
    if best.probability is None:
        return (
            f"{model_phrase(best)} reached the least squared error ({significant(best.sse, 3)}), "
            "though that alone does not make it the right curve"
        )
    verb = "seems to fit" if "not_converged" in codes else "fits"
    text = f"{model_phrase(best)} {verb} best ({percent(best.probability)})"
    second = max(others, key=lambda model: model.probability or 0)
    if (chance := second.probability or 0) >= _PLAUSIBLE:
        text += f", but {model_phrase(second)} is plausible too ({percent(chance)})"
    return text


def _misfit(best: ModelResult, models: list[ModelResult]) -> str:
    tried = "comes closest of the curves tried" if len(models) > 1 else "was fitted"
    return (
        f"{model_phrase(best)} {tried}, but it misses a pattern in the points, "
        "so it is probably not the right curve"
    )


def _noise(request: FitRequest, best: ModelResult, findings: Findings) -> str | None:
    sigma = best.sigma.estimate if best.sigma else None
    if findings.exact:
        which = "all the sound points" if findings.outliers else "every point"
        return f"it passes through {which} exactly"
    factor = sigma if sigma and request.y_error is not None else findings.bars_factor
    if factor is not None:
        widened = ", so the intervals were widened" if sigma and findings.bars_factor else ""
        return f"the scatter is about {significant(factor, 2)} times the error bars{widened}"
    if sigma is None:
        return None
    what = "what it misses" if findings.pattern else "the noise"
    what += " beyond that of x" if request.x_error is not None and not findings.pattern else ""
    if request.noise == "proportional":
        return f"{what} is about {significant(100 * sigma, 2)}% of the curve's height"
    return f"{what} is about {significant(sigma, 2)}"


def _outliers(request: FitRequest, outliers: list[int]) -> str | None:
    named = [f"({_value(request.x, i)}, {_value(request.y, i)})" for i in outliers[:_MOST_NAMED]]
    if len(outliers) > _MOST_NAMED:
        return f"{plural(len(outliers), 'point')} are outliers, among them {listed(named)}"
    if len(outliers) > 1:
        return f"the points {listed(named)} are outliers"
    return f"the point {named[0]} is an outlier" if named else None


def _value(values: Array, index: int) -> str:
    """Show a coordinate to four digits, or to as many as tell it from the others."""
    spread = values.max() / 2 - values.min() / 2
    lost = math.log10(max(abs(values[index]) / spread, 1)) if spread else 2
    return significant(float(values[index]), min(4 + math.ceil(lost), 15))
