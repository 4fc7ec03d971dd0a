"""What the matrix needs of a column."""

from pathlib import Path
from typing import NamedTuple, Protocol

from benchmarks.matrix.features import Task
from benchmarks.points import Sample

CAP_SECONDS = 60


class Given(NamedTuple):
    """The same points, in memory and in a CSV file."""

    sample: Sample
    path: Path


class NotOfferedError(Exception):
    """The interface has no way to do this task."""


class Interface(Protocol):
    def __call__(self, task: Task, given: Given, seed: int) -> float:
        """Do a task once, from scratch, and return its ms. The fit that it needs may be untimed.

        Past `CAP_SECONDS`, raise `TimeoutError` and leave no work running.
        """
