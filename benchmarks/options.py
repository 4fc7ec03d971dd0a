"""What the command line can say to a benchmark."""

from collections.abc import Sequence
from typing import NamedTuple

SIZES = (20, 10_000, 1_000_000)
INTERFACES = ("python", "command", "rest", "page")


class Options(NamedTuple):
    seed: int  # of the generated points
    rounds: int | None  # in place of the benchmark's usual number
    points: Sequence[int]  # the matrix's grids,
    features: Sequence[str]  # their rows
    interfaces: Sequence[str]  # and their columns
