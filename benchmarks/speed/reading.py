"""Reading 1,000,000 rows, against pandas.read_csv told the dialect."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import metrofit
from benchmarks.options import Options
from benchmarks.points import cubic
from benchmarks.rows import Row
from benchmarks.timing import take_turns, timed
from metrofit.arrays import Array
from metrofit.limits import MAX_POINTS

_DIALECTS = {"Clean": (",", ".", 2), "Decimal commas": (";", ",", 3)}  # each with its target
_DIGITS = (6, 17)


def measure(options: Options) -> Iterator[Row]:
    x, y = cubic(options.seed, MAX_POINTS)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "points.csv"
        for name, (separator, decimal, target) in _DIALECTS.items():
            for digits in _DIGITS:
                pd.DataFrame({"x": x, "y": y}).to_csv(
                    path, sep=separator, decimal=decimal, index=False, float_format=f"%.{digits}g"
                )
                ours, theirs = _time_both(path, separator, decimal, options.rounds or 7)
                label = f"{name}, {digits} digits"
                yield Row(f"{label}: read_points, ms", ours)
                yield Row(f"{label}: read_points / read_csv", ours / theirs, at_most=target)
        for name, cells in _other_cells(x).items():
            pd.DataFrame({"x": cells, "y": y}).to_csv(path, index=False, float_format="%.6g")
            (ours,) = take_turns(options.rounds or 3, timed(lambda _: metrofit.read_points(path)))
            yield Row(f"{name}: read_points, ms", ours)


def _other_cells(x: Array) -> dict[str, list[str]]:
    """Cells that Arrow cannot convert, so that each distinct one is read in Python."""
    seconds = pd.date_range("2021-03-14", periods=len(x), freq="s")
    return {
        "Units, 1,000 distinct": [f"{value:.2f} mV" for value in x],
        "Thousands marks, all distinct": [f"{value:,.2f}" for value in 1e6 * x],
        "US dates and times, all distinct": list(seconds.strftime("%m/%d/%Y %I:%M:%S %p")),
    }


def _time_both(path: Path, separator: str, decimal: str, rounds: int) -> Array:
    return take_turns(
        rounds,
        timed(lambda _: metrofit.read_points(path)),
        timed(lambda _: pd.read_csv(path, sep=separator, decimal=decimal)),
    )
