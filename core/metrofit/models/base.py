"""What samplers and reports need from a model."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from metrofit.arrays import Array
from metrofit.models.curve import Curve
from metrofit.models.noise import Noise


class Score(NamedTuple):
    log_density: Array  # (states,): likelihood times prior; -inf outside the support
    sse: Array  # (states,): the sum of squared residuals, in the user's units


class Gaussian(NamedTuple):
    mean: Array  # (size,)
    factor: Array  # (size, size), lower triangular; the covariance is factor @ factor.T


class BestFit(NamedTuple):
    coefficients: Array  # (coefficients,)
    sigma: float  # in the noise's own unit; NaN when the points cannot tell
    sse: float


class Target(Protocol):
    """A density to sample."""

    def score(self, states: Array) -> Score:
        """Score a batch of states (states, size)."""


class Peaked(Target, Protocol):
    """A density that knows roughly where its mass is. Its integral is the evidence."""

    def approximate(self) -> Gaussian:
        """Return a normal distribution close to the density."""


class Curved(Target, Protocol):
    """A density whose states stand for a curve and a noise."""

    @property
    def curve(self) -> Curve: ...

    @property
    def origin(self) -> Array:
        """The coefficients that `decode` measures from."""

    def decode(self, states: Array) -> tuple[Array, Array]:
        """Map states (..., size) to offsets from the origin (..., coefficients), and σ (...)."""


class Model(Curved, Protocol):
    """One candidate explanation of the points."""

    @property
    def spare_points(self) -> int:
        """How many more points there are than coefficients."""

    @property
    def noise(self) -> Noise: ...

    def locate(self, parameters: Mapping[str, float]) -> Array:
        """Return a state (size,) whose curve has these of its parameters."""

    def best_fit(self) -> BestFit | None:
        """Return the best fit, or `None` to have it taken from the best state seen."""

    def exact_log_evidence(self) -> float | None:
        """Return the log evidence, if it can be had without sampling."""


class PeakedModel(Model, Peaked, Protocol):
    """A model that the default sampler can tune itself to."""
