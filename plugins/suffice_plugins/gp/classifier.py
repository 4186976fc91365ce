"""Gaussian process regression on ±1 labels."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, Matrix, NumberState, Outputs, ProbabilityEstimator, RankOne, State
from suffice_plugins._numerics.kernel import EXACT_ROWS, RbfKernel
from suffice_plugins._settings import count, number
from suffice_plugins.gp.posterior import PoolPosterior, posterior_for
from suffice_plugins.gp.probit import Probit
from suffice_plugins.gp.reach import reach

_MOST_RANK = 2_000
_MOST_PROBES = 1_000
_MOST_UPDATES = 20  # for more new answers, fitting afresh is quicker
# The numbers that either approximation keeps, at most: 400 MB.
_MOST_NUMBERS = 50_000_000


@attrs.frozen
class GaussianProcess:
    """Label regression with a Gaussian process, one class against the rest (Freytag, Sect. 4).

    For numbers, it is fitted to the standardised values.

    Args:
        gamma: The RBF kernel's inverse width: a number, `"variance"` (1 / Σ column variances) or `"mean"`.
        noise: The variance of the noise on the labels.
        scale: Multiplies `gamma`, to narrow or widen a kernel that a rule has chosen.
        rank: With more labels than this, the kernel is cut down to this rank. `"full"` never cuts it. `"auto"` is
            that in pools of up to 5,000 rows; in larger ones it is 2,000, or as much as fits in 400 MB.
        probes: How many rows stand for the pool in `emoc`'s mean. `"auto"` is `"all"` in pools of up to 5,000 rows;
            in larger ones it is 1,000, or as many as fit in 400 MB.
    """

    gamma: float | str = attrs.field(default="variance", validator=number(above=True, words=("variance", "mean")))
    noise: float = attrs.field(default=0.1, validator=number(above=True))
    scale: float = attrs.field(default=1.0, validator=number(above=True))
    rank: int | str = attrs.field(default="auto", validator=count(words=("auto", "full")))
    probes: int | str = attrs.field(default="auto", validator=count(words=("auto", "all")))
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")
    outputs: ClassVar[str] = "scores"
    estimator: ClassVar[ProbabilityEstimator] = Probit()

    def validate(self, state: State) -> None:
        for name, size in (("rank", self.rank), ("probes", self.probes)):
            if isinstance(size, int) and min(size, state.n_rows) * state.n_rows > 10 * _MOST_NUMBERS:
                raise InputError(
                    f"With {name} = {size:,}, {state.n_rows:,} rows would take more than 4 GB. "
                    f"Set gp's {name} = {10 * _MOST_NUMBERS // state.n_rows}, or leave it out."
                )

    def fit(self, state: State) -> GaussianProcessFit | RegressionFit:
        fit = self._fitted(state)
        return RegressionFit(fit, *_standard(state)) if isinstance(state, NumberState) else fit

    def _fitted(self, state: State) -> GaussianProcessFit:
        rank = _size(self.rank, _MOST_RANK, state)
        targets = _targets(state)
        if rank < len(state.labelled):
            state.note(f"Approximate: past {rank:,} labels the kernel keeps that rank (gp's setting 'rank').")
        posterior = posterior_for(state, RbfKernel.of(state, self.gamma, self.scale), self.noise, rank)
        return GaussianProcessFit(self, posterior, targets, posterior.mean(targets))


@attrs.frozen(eq=False)
class GaussianProcessFit:
    settings: GaussianProcess
    posterior: PoolPosterior
    targets: Floats
    scores: Floats
    _last_covariance: dict[bytes, Floats] = attrs.field(factory=dict, init=False)

    @property
    def variance(self) -> Floats:
        """The posterior variance of each row's output, without the noise."""
        return self.posterior.variance

    @property
    def kernel(self) -> RbfKernel:
        return self.posterior.kernel

    @property
    def noise(self) -> float:
        return self.posterior.noise

    def covariance(self, rows: Ints) -> Floats:
        """The row that the cost rule looks ahead from is mostly the next to be answered, so one row's is kept."""
        if len(rows) > 1:
            return self.posterior.covariance(rows)
        if rows.tobytes() not in self._last_covariance:
            self._last_covariance.clear()
            self._last_covariance[rows.tobytes()] = self.posterior.covariance(rows)
        return self._last_covariance[rows.tobytes()]

    def extended(self, state: State) -> GaussianProcessFit:
        start = len(self.targets)
        end = len(state.labelled)
        if end - start > _MOST_UPDATES or start <= _size(self.settings.rank, _MOST_RANK, state) < end:
            return self.settings._fitted(state)
        fit = self
        targets = _targets(state)
        for place in range(start, end):
            row = state.labelled[place : place + 1]
            covariance = fit.covariance(row)[0]
            scores = fit.scores + np.outer(covariance, fit._direction(row, state.answers[place]))
            fit = GaussianProcessFit(self.settings, fit.posterior.after(row, covariance), targets[: place + 1], scores)
        return fit

    def what_if(self, rows: Ints) -> list[RankOne]:
        covariance = self.covariance(rows)
        classes = range(self.scores.shape[1])
        variance = np.maximum(self.variance - covariance**2 / (self.variance[rows, None] + self.noise), 0)
        return [RankOne(self.scores, covariance, self._direction(rows, label), variance) for label in classes]

    def step_sizes(self, rows: Ints) -> Floats:
        """For each of `rows` and each imagined class, the mean size of the `direction` of that future."""
        outputs = self.scores[rows]
        if_negative = np.abs(1 + outputs)
        sizes = if_negative.sum(axis=1, keepdims=True) - if_negative + np.abs(1 - outputs)
        return np.asarray(sizes / (outputs.shape[1] * (self.variance[rows, None] + self.noise)))

    def reach(self, state: State) -> Floats:
        """For every row, its mean absolute covariance with the pool."""
        probes = _size(self.settings.probes, _MOST_PROBES, state)
        if probes < state.n_rows:
            state.note(f"Approximate: {probes:,} rows stand for the pool in emoc's mean (gp's setting 'probes').")
        return reach(state, self.posterior, _size(self.settings.rank, _MOST_RANK, state), probes)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        return Outputs(*self.posterior.outside(features, self.targets))

    def detached(self) -> GaussianProcessFit:
        return GaussianProcessFit(self.settings, self.posterior.detached(), self.targets, self.scores[:0])

    def _direction(self, rows: Ints, label: int) -> Floats:
        """(y − f(c)) / (var(c) + noise)."""
        imagined = 2 * np.eye(self.scores.shape[1])[label] - 1
        return np.asarray((imagined - self.scores[rows]) / (self.variance[rows, None] + self.noise))


@attrs.frozen(eq=False)
class RegressionFit:
    """`standard` is the fit to the values after taking off their `mean` and dividing by their `deviation`."""

    standard: GaussianProcessFit
    mean: float
    deviation: float

    @property
    def scores(self) -> Floats:
        return self.mean + self.deviation * self.standard.scores

    @property
    def variance(self) -> Floats:
        return self.deviation**2 * self.standard.variance

    @property
    def noise(self) -> float:
        return self.deviation**2 * self.standard.noise

    def covariance(self, rows: Ints) -> Floats:
        return self.deviation**2 * self.standard.covariance(rows)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        scores, variance = self.standard.posterior.outside(features, self.standard.targets)
        return Outputs(self.mean + self.deviation * scores, self.deviation**2 * variance)

    def detached(self) -> RegressionFit:
        return attrs.evolve(self, standard=self.standard.detached())


def _standard(state: NumberState) -> tuple[float, float]:
    return (float(state.values.mean()), float(state.values.std()) or 1.0) if len(state.values) else (0.0, 1.0)


def _targets(state: State) -> Floats:
    if isinstance(state, NumberState):
        mean, deviation = _standard(state)
        return (state.values[:, None] - mean) / deviation
    return 2 * np.eye(state.n_classes)[state.answers] - 1


def _size(setting: int | str, most: int, state: State) -> int:
    if not isinstance(setting, str):
        return setting
    if setting == "auto" and state.n_rows > EXACT_ROWS:
        return max(50, min(most, _MOST_NUMBERS // state.n_rows))
    return state.n_rows
