"""Models that score a state point by point, on all the points or on a digest of them: formulas, and
polynomials under student or proportional noise or with errors in x.

A state is the coefficients' offset from the mode, in their own spread, which grows with σ as it
does under normal noise. Unless σ is given, the last entry is the offset of the logit of log σ's
place in its range. That has no bounds, so a posterior that leans on one is still bell-shaped.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache, partial

import numpy as np
from scipy.special import expit

from metrofit.arrays import Array, squared_norm
from metrofit.inputs.laws import Law
from metrofit.models.base import BestFit, Gaussian, Score
from metrofit.models.curve import change_to
from metrofit.models.digest import Digested
from metrofit.models.formula_curve import FormulaCurve
from metrofit.models.formula_prior import FormulaPrior
from metrofit.models.likelihood import Likelihood
from metrofit.models.mode import Goal, climb
from metrofit.models.noise import FREEDOM, MAX_SIGMA, Noise
from metrofit.models.peak import Peak
from metrofit.models.points import Heights
from metrofit.models.polynomial import Polynomial
from metrofit.models.priors import FlatPrior, NormalPrior, Prior
from metrofit.models.projection import Projection


class PointwiseModel(ABC):
    def __init__(self, points: Heights, noise: Noise, peak: Peak) -> None:
        mode = peak.mode
        self._points, self._mode = points, mode
        self.curve, self.noise, self.origin = peak.curve, noise, mode.coefficients
        self.spare_points = len(points.x) - len(self.origin)
        self._sd = np.sqrt(mode.covariance.diagonal())
        likelihood_of = partial(Likelihood, curve=self.curve, noise=noise, origin=self.origin)
        self._whole = cache(partial(likelihood_of, points))
        self._scorer = (
            Digested(peak.digest, likelihood_of, self._whole) if peak.digest else self._whole()
        )
        self._low, self._span = math.log(noise.low), math.log(MAX_SIGMA / noise.low)
        self._constant = np.log(self._sd[: len(self.origin)]).sum()
        if not noise.sigma_given:
            share = (mode.log_sigma - self._low) / self._span
            self._logit = math.log(share / (1 - share))
            self._logit_sd = self._sd[-1] / (self._span * share * (1 - share))
            self._constant += math.log(self._logit_sd)

    @property
    def likelihood(self) -> Likelihood:
        """On every point, measured from the mode. With a digest, it is made only if needed."""
        return self._whole()

    @abstractmethod
    def _score(self, changes: Array, log_sigma: Array) -> Score:
        """Score the coefficients' changes (states, coefficients), given log σ."""

    @abstractmethod
    def _estimate_prior(self) -> Prior:
        """Return what the best fit is held to, besides the likelihood."""

    @abstractmethod
    def _error(self, coefficients: Array) -> float:
        """Return one curve's plain squared error."""

    def score(self, states: Array) -> Score:
        changes, log_sigma = self._split(states)
        log_density, sse = self._score(changes, log_sigma)
        log_density += self._constant
        if not self.noise.sigma_given:
            logit = self._logit + self._logit_sd * states[:, -1]
            log_density -= 2 * np.log(2 * np.cosh(logit / 2))  # the logit's Jacobian
            log_density += len(self.origin) * self._mode.growth * (log_sigma - self._mode.log_sigma)
        return Score(log_density, sse)

    def approximate(self) -> Gaussian:
        correlation = self._mode.covariance / np.outer(self._sd, self._sd)
        factor = np.linalg.cholesky(correlation + 1e-12 * np.eye(len(correlation)))
        return Gaussian(np.zeros(len(factor)), factor.astype(np.float64))

    def decode(self, states: Array) -> tuple[Array, Array]:
        changes, log_sigma = self._split(states)
        return changes, np.exp(log_sigma)

    def locate(self, parameters: Mapping[str, float]) -> Array:
        change = change_to(self.curve, self.origin, parameters)
        return np.pad(change, (0, len(self._sd) - len(change))) / self._sd

    def best_fit(self) -> BestFit:
        """Return the maximum likelihood or, with priors or errors in x, the posterior mode."""
        best, size = self._mode, len(self.origin)
        # A t likelihood has no maximum once the curve can pass through 4 points in 5.
        if self.noise.kind != "student" or size < FREEDOM * self.spare_points:
            # Under plain normal noise, growth makes σ the residual standard deviation.
            plain = self.noise.kind == "normal" and not self.likelihood.varies
            goal = Goal(growth=float(plain), barrier=1e-7, tolerance=1e-13)
            best = climb(self.likelihood, self._estimate_prior(), best.log_sigma, goal)
        told = self.spare_points or self.noise.sigma_given
        sigma = math.exp(best.log_sigma) if told else math.nan
        return BestFit(best.coefficients, sigma, self._error(best.coefficients))

    def exact_log_evidence(self) -> None:
        return None

    def _split(self, states: Array) -> tuple[Array, Array]:
        """Return the coefficients' changes, and log σ."""
        if self.noise.sigma_given:
            return states * self._sd, np.full(states.shape[:-1], self._low)
        log_sigma = self._low + self._span * expit(self._logit + self._logit_sd * states[..., -1])
        stretch = np.exp(self._mode.growth * (log_sigma - self._mode.log_sigma))
        return states[..., :-1] * self._sd[:-1] * stretch[..., None], log_sigma


class PolynomialModel(PointwiseModel):
    """`plain` is the projection without weights, which gives the squared error."""

    def __init__(self, points: Heights, noise: Noise, peak: Peak, plain: Projection) -> None:
        super().__init__(points, noise, peak)
        assert isinstance(peak.curve, Polynomial)
        self._prior = NormalPrior(peak.curve, noise)
        self._sse = plain.error_of(peak.curve).about(self.origin)

    def _score(self, changes: Array, log_sigma: Array) -> Score:
        log_likelihood, _ = self._scorer.score(changes, log_sigma)
        return Score(log_likelihood + self._prior.height(self.origin + changes), self._sse(changes))

    def _estimate_prior(self) -> Prior:
        return FlatPrior() if self._points.x_sd is None else self._prior

    def _error(self, coefficients: Array) -> float:
        return float(self._sse(coefficients - self.origin))


class FormulaModel(PointwiseModel):
    def __init__(self, points: Heights, noise: Noise, peak: Peak, law: Law) -> None:
        super().__init__(points, noise, peak)
        assert isinstance(peak.curve, FormulaCurve)
        self.prior = FormulaPrior(law, peak.curve, self.likelihood, peak.mode.log_sigma)

    def decode(self, states: Array) -> tuple[Array, Array]:
        changes, sigma = super().decode(states)
        bent = self.prior.bend(changes.reshape(-1, len(self.origin)))
        return bent.reshape(changes.shape), sigma

    def _score(self, changes: Array, log_sigma: Array) -> Score:
        bent, log_density = self.prior.bend_and_score(changes)
        allowed = np.flatnonzero(log_density > -np.inf)  # The others need no look at the points.
        sse = np.full(len(changes), np.inf)
        log_likelihood, sse[allowed] = self._scorer.score(bent[allowed], log_sigma[allowed])
        log_density[allowed] += log_likelihood
        return Score(np.where(log_density < np.inf, log_density, -np.inf), sse)

    def _estimate_prior(self) -> Prior:
        return self.prior.stated

    def _error(self, coefficients: Array) -> float:
        weights, target = self._points.height_units()
        x, y = self._points.measured or (self._points.x, target / weights)
        heights = self.curve.evaluate(coefficients, x)
        if (outside := ~np.isfinite(heights)).any():  # An error took x past the formula's end.
            heights = np.where(outside, self.curve.evaluate(coefficients, self._points.x), heights)
        return float(squared_norm(y - heights))
