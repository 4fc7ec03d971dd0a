"""Each degree's evidence under one noise, without sampling."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from metrofit.arrays import Array, squared_norm
from metrofit.inputs.settings import USUAL_DEGREE
from metrofit.models.likelihood import Likelihood
from metrofit.models.mode import Mode, find_mode
from metrofit.models.noise import Noise
from metrofit.models.normal import NormalModel
from metrofit.models.points import MANY_POINTS, Heights
from metrofit.models.priors import NormalPrior
from metrofit.models.projection import Projection, project

_MARGIN = 2  # automatic degrees go this far past the most probable one
_SUSPECT = 9.0  # a squared studentised residual that earns a start without its point
# The weight under student noise at which a point is all but ignored: 3 scales out among few points,
# and over 4 among many, where a sound one often lies 3 out.
_DISCOUNTED_AMONG_FEW, _DISCOUNTED = 0.4, 0.2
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
        if self.points.x_sd is not None and not self.listed and degrees[-1] > USUAL_DEGREE:
            # Least squares spends degrees on the points that x's error scatters most, and those
            # are slow to climb. So weigh the points as a usual fit does, and ask again.
            pilot = modes[USUAL_DEGREE] = self._first_peak(USUAL_DEGREE, noise)
            fit = self.likelihood(USUAL_DEGREE, noise, pilot.coefficients)
            reweighed = self._reweighed(fit, math.exp(pilot.log_sigma))
            degrees = self._up_to(self._best_by_squares(reweighed))
        trusting, lender = None, None
        while True:
            for degree in degrees:
                modes[degree] = modes.get(degree) or self._first_peak(degree, noise)
                if trusting and degree in trusting.degrees:
                    start = self.projection.adopt(trusting, degree)
                    modes[degree] = self._weightier(modes[degree], degree, noise, start)
            best = max(degrees, key=lambda degree: modes[degree].log_evidence)
            # A wild point can hide a peak, or a whole degree. The best fit so far knows which
            # points those are, so look again with its weights.
            lends = noise.kind == "student" and best != lender and self.listed != [best]
            trusting, lender = self._trusting(best, noise, modes[best]) if lends else None, best
            if trusting is None and set(kept := self._up_to(best)) <= modes.keys():
                found = {degree: modes[degree].log_evidence for degree in kept}
                return found, {degree: modes[degree] for degree in kept}
            hint = best if trusting is None else max(best, self._best_by_squares(trusting))
            degrees = sorted({*degrees, *self._up_to(hint)})

    def likelihood(self, degree: int, noise: Noise, origin: Array | None = None) -> Likelihood:
        """Return a degree's likelihood, measured from `origin` or else from its least squares."""
        if origin is None:
            origin = self.projection.coefficients[: self.projection.size(degree)]
        return Likelihood(self.points, self.projection.curve(degree), noise, origin)

    def _up_to(self, best: int) -> list[int]:
        highest = max(USUAL_DEGREE, best + _MARGIN)
        return self.listed or [degree for degree in self.projection.degrees if degree <= highest]

    def _integrate(self, projection: Projection, noise: Noise) -> dict[int, float]:
        degrees = [d for d in self.listed or projection.degrees if d in projection.degrees]
        return {d: NormalModel(projection, d, noise).exact_log_evidence() for d in degrees}

    def _first_peak(self, degree: int, noise: Noise) -> Mode:
        """Climb from the least squares, and under student noise without its worst point too."""
        squares = self.likelihood(degree, noise)
        peak = find_mode(squares, NormalPrior(self.projection.curve(degree), noise))
        if noise.kind != "student" or (start := _without_worst(squares)) is None:
            return peak
        return self._weightier(peak, degree, noise, start)

    def _weightier(self, peak: Mode, degree: int, noise: Noise, start: Array) -> Mode:
        """Climb from other coefficients if that may lead somewhere new. Keep the weightier peak."""
        if _leads_to(peak, start, len(self.points.x)):
            return peak
        prior = NormalPrior(self.projection.curve(degree), noise)
        rival = find_mode(self.likelihood(degree, noise, start), prior)
        return max(peak, rival, key=lambda mode: mode.log_evidence)

    def _trusting(self, degree: int, noise: Noise, mode: Mode) -> Projection | None:
        """Project with each point counting as a fit trusts it, if that all but ignores some."""
        fit = self.likelihood(degree, noise, mode.coefficients)
        trust = fit.trust(sigma := math.exp(mode.log_sigma))
        if trust.min() >= (_DISCOUNTED_AMONG_FEW if len(trust) < MANY_POINTS else _DISCOUNTED):
            return None
        return self._reweighed(fit, sigma)

    def _reweighed(self, fit: Likelihood, sigma: float) -> Projection:
        points = self.points
        factors = fit.root_precision(sigma) / math.sqrt(np.mean(1 / fit.variance(sigma)))
        weights = factors if points.weights is None else factors * points.weights
        reweighed = replace(points, heights=points.heights * factors, weights=weights)
        return project(reweighed, self.projection.degrees[-1])

    def _best_by_squares(self, projection: Projection) -> int:
        free = Noise("normal", None, self.points.standard.rounding, 1)
        evidence = self._integrate(projection, free)
        return max(evidence, key=evidence.__getitem__, default=0)


def _without_worst(squares: Likelihood) -> Array | None:
    """Return the least squares without the point that it likes least, if that one stands out."""
    columns, residuals, n = squares.columns, squares.residuals, len(squares.residuals)
    freedom = 1 - squared_norm(columns.T) / n  # less the leverage: the columns are orthonormal
    gains = np.where(freedom > 1e-9, residuals**2 / freedom, 0)
    worst, spare = int(gains.argmax()), n - len(columns) - 1
    if spare < 1 or gains[worst] * spare <= _SUSPECT * (residuals @ residuals - gains[worst]):
        return None
    return squares.origin - columns[:, worst] * float(residuals[worst] / freedom[worst] / n)


def _leads_to(peak: Mode, start: Array, count: int) -> bool:
    """Say whether a start is so near a peak that a climb from it would only find that again.

    Among few points a narrower peak can lie close by. Among many, peaks are a share of σ apart.
    """
    distance = math.dist(start, peak.coefficients) / math.exp(peak.log_sigma)
    return distance < (_NEAR_AMONG_FEW if count < MANY_POINTS else _NEAR)
