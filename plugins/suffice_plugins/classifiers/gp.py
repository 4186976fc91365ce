"""Gaussian process regression on ±1 labels."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, Matrix, Outputs, ProbabilityEstimator, RankOne, State
from suffice_plugins._numerics.kernel import EXACT_ROWS, Kernel
from suffice_plugins._numerics.posterior import Posterior, posterior_for
from suffice_plugins._settings import count, number
from suffice_plugins.estimators.probit import Probit

_RANK = 512


@attrs.frozen
class GaussianProcess:
    """Label regression with a Gaussian process, one class against the rest (Freytag, Sect. 4).

    Args:
        gamma: The RBF kernel's inverse width: a number, `"variance"` (1 / Σ column variances) or `"mean"`.
        noise: The variance of the noise on the labels.
        scale: Multiplies `gamma`, to narrow or widen a kernel that a rule has chosen.
        rank: The number of landmark rows for a low-rank kernel. `"auto"` is exact in pools of up to
            5,000 rows, and takes 512 in larger ones. `"full"` is always exact.
    """

    gamma: float | str = attrs.field(default="variance", validator=number(above=True, words=("variance", "mean")))
    noise: float = attrs.field(default=0.1, validator=number(above=True))
    scale: float = attrs.field(default=1.0, validator=number(above=True))
    rank: int | str = attrs.field(default="auto", validator=count(words=("auto", "full")))
    outputs: ClassVar[str] = "scores"
    estimator: ClassVar[ProbabilityEstimator] = Probit()

    def fit(self, state: State) -> GaussianProcessFit:
        rank = self.rank
        if isinstance(rank, str):
            rank = _RANK if rank == "auto" and state.n_rows > EXACT_ROWS else state.n_rows
        if rank < state.n_rows:
            state.note(f"Approximate: the Gaussian process uses a kernel of rank {rank} (gp's setting 'rank').")
        posterior = posterior_for(state, Kernel.of(state, self.gamma, self.scale), self.noise, rank)
        targets = _targets(state)
        return GaussianProcessFit(posterior, targets, posterior.mean(targets))


@attrs.frozen(eq=False)
class GaussianProcessFit:
    posterior: Posterior
    targets: Floats
    scores: Floats

    @property
    def variance(self) -> Floats:
        """The posterior variance of each row's output, without the noise."""
        return self.posterior.variance

    @property
    def kernel(self) -> Kernel:
        return self.posterior.kernel

    @property
    def noise(self) -> float:
        return self.posterior.noise

    def extended(self, state: State) -> GaussianProcessFit:
        if len(state.labelled) > len(self.targets) + 1:
            posterior, targets = self.posterior.given(state.labelled), _targets(state)
            return GaussianProcessFit(posterior, targets, posterior.mean(targets))
        row, targets = state.labelled[-1:], _targets(state)
        covariance = self.posterior.covariance(row)[0]
        scores = self.scores + np.outer(covariance, self.directions(row)[state.answers[-1], 0])
        return GaussianProcessFit(self.posterior.after(row, covariance), targets, scores)

    def what_if(self, rows: Ints) -> list[RankOne]:
        covariance = self.posterior.covariance(rows)
        variance = np.maximum(self.variance - covariance**2 / (self.variance[rows, None] + self.noise), 0)
        return [RankOne(self.scores, covariance, direction, variance) for direction in self.directions(rows)]

    def directions(self, rows: Ints) -> Floats:
        """(y − f(c)) / (var(c) + noise), by imagined class: shape `(classes, rows, classes)`."""
        imagined = 2 * np.eye(self.scores.shape[1])[:, None, :] - 1
        return (imagined - self.scores[rows]) / (self.variance[rows, None] + self.noise)

    def reach(self, state: State) -> Floats:
        """For every row, its mean absolute covariance with the pool."""
        return self.posterior.reach(state)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        return Outputs(*self.posterior.outside(features, self.targets))


def _targets(state: State) -> Floats:
    return 2 * np.eye(state.n_classes)[state.answers] - 1
