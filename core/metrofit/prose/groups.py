"""The fits of several groups of points, side by side in one table."""

from metrofit.errors import quote
from metrofit.prose.tables import align
from metrofit.prose.wording import percent, r_squared, significant, to_uncertainty
from metrofit.results.schema import Result


def as_text(by: str, results: dict[str, Result | str], level: float) -> str:
    """Give each group a row with its best model. A string says why a group has no fit."""
    fitted = [result for result in results.values() if isinstance(result, Result)]
    names = list(dict.fromkeys(p.name for result in fitted for p in result.best_model.parameters))
    table = [[_printable(by), "Points", "Model", "Probability", *names, "R²", "Verdict"]]
    notes = [f"Each estimate is followed by half the width of its {100 * level:g}% interval."]
    for group, result in results.items():
        if isinstance(result, Result):
            table.append([_printable(group), *_cells(result, names)])
            notes += (f"Warning for {quote(group)}: {each.message}" for each in result.warnings)
        else:
            table.append([_printable(group), *"–" * (len(names) + 4), "not fitted"])
            notes.append(f"No fit for {quote(group)}: {result}")
    return "\n\n".join([align(table), "\n".join(notes)])


def _cells(result: Result, names: list[str]) -> list[str]:
    best, estimates = result.best_model, dict.fromkeys(names, "–")
    for found in best.parameters:
        estimates[found.name] = to_uncertainty(found.estimate, found)
        if found.low is not None and found.high is not None:
            estimates[found.name] += f" ± {significant(found.high / 2 - found.low / 2, 2)}"
    return [
        f"{result.n:,}",
        best.name,
        "–" if best.probability is None or len(result.models) == 1 else percent(best.probability),
        *estimates.values(),
        r_squared(best.r_squared),
        result.verdict,
    ]


def _printable(text: str) -> str:
    """Keep a user's text from steering the terminal."""
    return text if text.isprintable() and len(text) <= 40 else quote(text)
