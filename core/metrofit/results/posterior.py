"""The draws that a finished fit keeps, in a form that no longer depends on the sampler."""

from collections.abc import Container

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from metrofit.arrays import Array, Indexes, Singles
from metrofit.errors import InputError, quote
from metrofit.models.design import Curve
from metrofit.planning import JUMP
from metrofit.results.scatter import Scatter
from metrofit.samplers.record import Trace


class Posterior(Struct, frozen=True):
    """One model's draws. Offsets keep their precision as float32, where values would not."""

    curve: Curve
    estimate: Array  # (coefficients,)
    offsets: Singles  # (chains, draws, coefficients), from the estimate
    sigma: Singles  # (chains, draws), to be multiplied by `sigma_unit`
    sigma_unit: float
    sigma_given: bool
    has_intervals: bool
    unknowable: list[str] = []  # parameters whose draws mean nothing, though the curve's do

    def thin(self, most: int) -> "Posterior":
        """Keep at most this many draws over all chains, evenly spaced."""
        chains, draws = self.sigma.shape
        if chains * draws <= most:
            return self
        kept = spread_over(draws, most // chains)
        return replace(self, offsets=self.offsets.take(kept, 1), sigma=self.sigma.take(kept, 1))

    def in_user_units(self) -> tuple[Array, Array]:
        """Return the parameters' offsets (parameters, chains, draws), and σ (chains, draws)."""
        offsets = self.offsets.reshape(-1, len(self.estimate)).astype(np.float64)
        moved = self.curve.parameter_offsets(offsets).T
        sigma = self.sigma_unit * self.sigma.astype(np.float64)
        return moved.reshape(len(moved), *sigma.shape), sigma

    def named_draws(self) -> dict[str, Array]:
        """Return each parameter's draws (chains, draws), and σ's unless it is given."""
        offsets, sigma = self.in_user_units()
        values = self.curve.parameters(self.estimate)[:, None, None] + offsets
        draws = dict(zip(self.curve.parameter_names, values, strict=True))
        return draws if self.sigma_given else draws | {sigma_name(draws): sigma}


class Ensemble(Struct, frozen=True):
    """Every model's draws, and how much each model counts."""

    posteriors: dict[str, Posterior]
    shares: dict[str, float]
    best: str
    level: float
    scatter: Scatter
    traces: dict[str, Trace]  # by job
    warmup: int
    x_origin: str | None = None

    def job_of(self, model: str | None) -> str:
        """Name the job whose chains visited a model. `None` is the best."""
        if model is not None and model in self.traces:
            return model
        name = self.posterior(model).curve.name
        return name if name in self.traces else JUMP

    def posterior(self, model: str | None) -> Posterior:
        """Look a model up by name. `None` is the best."""
        found = self.posteriors.get(self.best if model is None else model)
        if found is None:
            choices = ", ".join(self.posteriors)
            raise InputError(
                f"No model is named {quote(model)}. Choose from {choices}.", ("model",)
            )
        return found


def sigma_name(parameters: Container[str]) -> str:
    """Name the noise's size, which gives way to a parameter that has its name."""
    return "sigma (noise)" if "sigma" in parameters else "sigma"


def spread_over(length: int, count: int) -> Indexes:
    """Return `count` evenly spaced indexes below `length`."""
    return np.arange(count) * length // max(count, 1)


def interval(draws: Array, level: float) -> tuple[Array, Array]:
    """Return the central interval of each row of draws (rows, draws), which it sorts in place."""
    # Sorting is vectorised, so it beats the partition inside numpy.quantile several times over.
    draws.sort(axis=1)
    last = draws.shape[1] - 1
    inset, fraction = divmod((1 - level) / 2 * last, 1)
    outer, inner = int(inset), min(int(inset) + 1, last)
    return (
        (1 - fraction) * draws[:, outer] + fraction * draws[:, inner],
        (1 - fraction) * draws[:, last - outer] + fraction * draws[:, last - inner],
    )
