"""Each degree's evidence under one noise, without sampling."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from metrofit.arrays import Array
from metrofit.inputs.settings import USUAL_DEGREE
from metrofit.models.likelihood import Likelihood
from metrofit.models.mode import Mode, find_mode
from metrofit.models.noise import Noise
from metrofit.models.normal import NormalModel
from metrofit.models.points import Heights
from metrofit.models.priors import NormalPrior
from metrofit.models.projection import Projection, project

_MARGIN = 2  # automatic degrees go this far past the most probable one
_SUSPECT = 9.0  # a squared studentised residual that earns a start without its point
# The weight under student noise at which a point is all but ignored: 3 scales out among few points,
# and over 4 among many, where a sound one often lies 3 out.
_DISCOUNTED_AMONG_FEW, _DISCOUNTED = 0.4, 0.2
_FEW = 50
_NEAR_AMONG_FEW, _NEAR = 0.02, 0.3  # the root mean square gap between two curves, in σ


def degree_named(name: str) -> int:
    """Return 3 for the model "degree-3"."""
    return int(name.removeprefix("degree-"))


class DegreeSurveyor(NamedTuple):
    points: Heights
    projection: Projection
    listed: list[int] | None  # the degrees to try; `None` for automatic ones

    def survey(self, noise: Noise) -> tuple[dict[int, float], dict[int, Mode]]:
        """Return the log evidences: exact if possible, and else Laplace's, with their modes."""
        evidence = self._integrate(self.projection, noise)
        degrees = self._up_to(max(evidence, key=evidence.__getitem__))
        if noise.kind == "normal" and self.points.x_sd is None:
            return {degree: evidence[degree] for degree in degrees}, {}

        modes: dict[int, Mode] = {}
        trust, lender = None, None
        while True:
            for degree in degrees:
                if degree not in modes or (trust is not None and degree != lender):
                    modes[degree] = self._peak(degree, noise, modes.get(degree), trust)
            best = max(degrees, key=lambda degree: modes[degree].log_evidence)
            # A wild point can hide a peak, or a whole degree. The best fit so far knows which
            # points those are, so look again with its weights.
            lends = best != lender and self.listed != [best]
            trust = self._trust(best, noise, modes[best]) if lends else None
            hint, lender = best if trust is None else max(best, self._reweighed_best(trust)), best
            if trust is None and set(self._up_to(hint)) <= modes.keys():
                kept = self._up_to(best)
                found = {degree: modes[degree].log_evidence for degree in kept}
                return found, {degree: modes[degree] for degree in kept}
            degrees = sorted({*degrees, *self._up_to(hint)})

    def likelihood(self, degree: int, noise: Noise) -> Likelihood:
        """Return a degree's likelihood, measured from its least squares."""
        likelihood = Likelihood(self.points, self.projection.curve(degree), noise)
        return likelihood.centre(self.projection.coefficients[: self.projection.size(degree)])

    def _up_to(self, best: int) -> list[int]:
        highest = max(USUAL_DEGREE, best + _MARGIN)
        return self.listed or [degree for degree in self.projection.degrees if degree <= highest]

    def _integrate(self, projection: Projection, noise: Noise) -> dict[int, float]:
        degrees = [d for d in self.listed or projection.degrees if d in projection.degrees]
        return {d: NormalModel(projection, d, noise).exact_log_evidence() for d in degrees}

    def _peak(self, degree: int, noise: Noise, known: Mode | None, trust: Array | None) -> Mode:
        """Climb from each start that may lead somewhere new, and keep the weightiest peak."""
        squares = self.likelihood(degree, noise)
        prior = NormalPrior(self.projection.curve(degree), noise)
        peak = known or find_mode(squares, prior)
        doubts = [trust, None if known or noise.kind != "student" else _without_worst(squares)]
        for start in (_reweighed(squares, weights) for weights in doubts if weights is not None):
            if not _leads_to(peak, start, len(self.points.x)):
                rival = find_mode(squares.centre(start), prior)
                peak = max(peak, rival, key=lambda each: each.log_evidence)
        return peak

    def _trust(self, degree: int, noise: Noise, mode: Mode) -> Array | None:
        """Return a fit's weight for each point, if it all but ignores some."""
        if noise.kind != "student":
            return None
        likelihood = self.likelihood(degree, noise).centre(mode.coefficients)
        weights = likelihood.trust(math.exp(mode.log_sigma))
        least = _DISCOUNTED_AMONG_FEW if len(weights) < _FEW else _DISCOUNTED
        return weights if weights.min() < least else None

    def _reweighed_best(self, trust: Array) -> int:
        """Guess the best degree by least squares, with each point counting as it is trusted."""
        if self.listed:
            return self.listed[0]
        points, root = self.points, np.sqrt(trust)
        weights = root if points.weights is None else root * points.weights
        reweighed = replace(points, heights=points.heights * root, weights=weights)
        free = Noise("normal", None, points.standard.rounding, 1)
        evidence = self._integrate(project(reweighed, self.projection.degrees[-1]), free)
        return max(evidence, key=evidence.__getitem__)


def _without_worst(squares: Likelihood) -> Array | None:
    """Return weights that leave out the point which least squares likes least, if it stands out."""
    columns, residuals = squares.columns, squares.residuals
    leverage = (columns * columns).sum(axis=0) / len(residuals)  # The columns are orthonormal.
    gains = np.where(leverage < 1 - 1e-9, residuals**2 / (1 - leverage), 0)
    worst, spare = int(gains.argmax()), len(residuals) - len(columns) - 1
    if spare < 1 or gains[worst] * spare <= _SUSPECT * (residuals @ residuals - gains[worst]):
        return None
    return np.where(np.arange(len(residuals)) == worst, 0.0, 1.0)


def _reweighed(squares: Likelihood, weights: Array) -> Array:
    """Return the coefficients of a weighted least squares."""
    weighed = squares.columns * weights
    change = np.linalg.lstsq(weighed @ squares.columns.T, weighed @ squares.residuals)[0]
    return squares.origin + change


def _leads_to(peak: Mode, start: Array, count: int) -> bool:
    """Say whether a start is so near a peak that a climb from it would only find that again.

    Among few points a narrower peak can lie close by. Among many, peaks are a share of σ apart.
    """
    distance = math.dist(start, peak.coefficients) / math.exp(peak.log_sigma)
    return distance < (_NEAR_AMONG_FEW if count < _FEW else _NEAR)
