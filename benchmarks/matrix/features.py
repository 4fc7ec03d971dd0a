"""The matrix's rows: what a user can ask for, in words that name no interface."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from benchmarks.points import DECAY, X_NOISE, Y_NOISE, Sample, cubic, decay


class Fitting(NamedTuple):
    """Fit with these fields of the request."""

    settings: Mapping[str, Any]


class Reading(NamedTuple):
    """Read the points from a CSV file."""


class Question(NamedTuple):
    """Ask the default fit one thing."""

    name: str
    field: str
    value: float | str


class Export(NamedTuple):
    """Get a file of the default fit."""

    file: str


Task = Fitting | Reading | Question | Export


class Feature(NamedTuple):
    task: Task
    points: Callable[[int, int], Sample] = cubic  # that suit it, from a seed and a count


FEATURES = {
    "default": Feature(Fitting({})),  # the adaptive sampler, and automatic noise
    "classic": Feature(Fitting({"sampler": "classic"})),
    "prior": Feature(Fitting({"sampler": "prior"})),
    "jump": Feature(Fitting({"sampler": "jump"})),
    "normal": Feature(Fitting({"noise": "normal"})),
    "student": Feature(Fitting({"noise": "student"}), partial(cubic, scatter="student")),
    "proportional": Feature(
        Fitting({"noise": "proportional"}), partial(cubic, scatter="proportional")
    ),
    "formula": Feature(Fitting({"formulas": [DECAY]}), decay),
    "y-error": Feature(Fitting({"y_error": Y_NOISE})),
    "x-error": Feature(Fitting({"x_error": X_NOISE}), partial(cubic, scatter="in x too")),
    "read": Feature(Reading()),
    "predict": Feature(Question("predict", "x", 5.0)),
    "invert": Feature(Question("invert", "y", 5.0)),  # every cubic's mean height
    "derive": Feature(Question("derive", "expression", "2*c0")),
    "curve.csv": Feature(Export("curve.csv")),
    "draws.csv": Feature(Export("draws.csv")),
    "trace.csv": Feature(Export("trace.csv")),
    "report.html": Feature(Export("report.html")),
}
