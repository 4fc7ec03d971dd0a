"""What is assumed of the noise, and the prior that goes with it.

With y standardised, each coefficient is N(0, 2.5²), and σ is log-uniform up to 10.
"""

from msgspec import Struct

from metrofit.arrays import Array
from metrofit.inputs.settings import BarsUse, NoiseKind

PRIOR_SD = 2.5
MAX_SIGMA = 10.0
FREEDOM = 4  # of student noise


class Noise(Struct, frozen=True):
    kind: NoiseKind
    bars: BarsUse | None
    low: float  # the least σ, as a height. Under exact bars, σ itself
    unit: float  # turns σ into what is reported: y's units, or a factor
    step: float = 0  # to which the readings were rounded, as a height; 0 if they were not
    digit: float = 0  # the last one that they are written with, as a height
    # Under student noise, the mean and sd of the heights without those that are far from the rest.
    core: tuple[float, float] | None = None

    @property
    def sigma_given(self) -> bool:
        return self.bars == "exact"


def student_scale(squares: Array, guess: float) -> float:
    """Return the squared scale that suits some squared residuals, by expectation-maximisation."""
    for _ in range(3):
        weights = 1 / (FREEDOM * guess + squares)
        guess = float(weights @ squares / weights.sum())
    return guess
