"""The posterior under a Nyström kernel, whose time and memory grow in step with the rows."""

from __future__ import annotations

import copy
from functools import cached_property

import numpy as np
from scipy import linalg

from suffice import Floats, Ints, Matrix, State
from suffice_plugins._numerics.kernel import RbfKernel
from suffice_plugins._numerics.rows import blocks, evenly

# The decomposition is cubic in the landmarks: this many take a few seconds.
_MOST_LANDMARKS = 3_000
_SAMPLED_PER_ANSWER = 3


class Landmarks:
    """Features Φ with K ≈ ΦΦᵀ. What they miss of a row's own variance is kept as that row's alone."""

    def __init__(self, kernel: RbfKernel, answered: Ints) -> None:
        """One feature for each of `answered`: the strongest directions among them and a sample of the pool."""
        rank = len(answered)
        sampled = min(_SAMPLED_PER_ANSWER * rank, _MOST_LANDMARKS - rank)
        rows = np.union1d(answered, evenly(kernel.n_rows, sampled)) if sampled > 0 else answered
        self.kernel = kernel
        self._answered = answered
        self._rows = rows
        values, vectors = linalg.eigh(kernel.rows(rows, rows), overwrite_a=True)
        values = values[-rank:]
        vectors = vectors[:, -rank:]
        useful = values > 1e-6 * values.max()
        self._projection = vectors[:, useful] / np.sqrt(values[useful])
        everyone = np.arange(kernel.n_rows)
        self.basis = np.empty((kernel.n_rows, int(useful.sum())))
        for block in blocks(kernel.n_rows, len(rows)):
            self.basis[block] = kernel.rows(everyone[block], rows) @ self._projection
        self.residual = _residual(self.basis)

    @staticmethod
    def of(state: State, kernel: RbfKernel, rank: int) -> Landmarks:
        """Around the first answers, which lie where detail matters, or a sample of the labels that were brought."""
        first = state.labelled[: max(rank, len(state.start.labelled))]
        rows = first[evenly(len(first), rank)]
        latest: list[Landmarks] = state.shared((kernel, Landmarks, rank), list)
        if not latest or not np.array_equal(latest[0]._answered, rows):
            latest[:] = [Landmarks(kernel, rows)]
        return latest[0]

    def outside(self, features: Matrix) -> Floats:
        return np.asarray(self.kernel.from_outside(features, self._rows) @ self._projection)

    def detached(self, labelled: Ints) -> Landmarks:
        """With the kernel on the landmarks alone, and the features of `labelled` alone."""
        part = copy.copy(self)
        part.kernel = self.kernel.only(self._rows)
        part._rows = np.arange(len(self._rows))
        part.basis = self.basis[labelled]
        part.residual = self.residual[labelled]
        return part


class LowRankPosterior:
    """The exact posterior under ΦΦᵀ + diag(residual): linear regression on Φ, plus a term that is each row's own."""

    def __init__(self, landmarks: Landmarks, noise: float, labelled: Ints) -> None:
        self.landmarks = landmarks
        self.kernel = landmarks.kernel
        self.noise = noise
        self.labelled = labelled
        self.last_line: Floats | None = None

    @cached_property
    def variance(self) -> Floats:
        return self._open**2 * self._variance(self.landmarks.basis) + self._open * self.landmarks.residual

    def mean(self, targets: Floats) -> Floats:
        mean = self.landmarks.basis @ (self._spread @ (self._scaled.T @ targets))
        mean[self.labelled] += (1 - self._open[self.labelled, None]) * (targets - mean[self.labelled])
        return mean

    def outside(self, features: Matrix, targets: Floats) -> tuple[Floats, Floats]:
        basis = self.landmarks.outside(features)
        return basis @ (self._spread @ (self._scaled.T @ targets)), self._variance(basis) + _residual(basis)

    def detached(self) -> LowRankPosterior:
        return LowRankPosterior(self.landmarks.detached(self.labelled), self.noise, np.arange(len(self.labelled)))

    def covariance(self, rows: Ints) -> Floats:
        covariance = (self._open[rows, None] * self.landmarks.basis[rows] @ self._spread) @ self.landmarks.basis.T
        covariance[:, self.labelled] *= self._open[self.labelled]
        covariance[np.arange(len(rows)), rows] += self._open[rows] * self.landmarks.residual[rows]
        return covariance

    def weights(self, rows: Ints) -> Floats:
        return self.landmarks.basis[rows] @ (self._spread @ self._scaled.T)

    def after(self, row: Ints, covariance: Floats) -> LowRankPosterior:
        posterior = LowRankPosterior(self.landmarks, self.noise, np.append(self.labelled, row))
        deviation = np.sqrt(self.variance[row] + self.noise)
        direction = self._spread @ self.landmarks.basis[row[0]] / deviation
        posterior._spread = self._spread - np.outer(direction, direction)
        posterior.last_line = covariance / deviation
        posterior.variance = np.maximum(self.variance - posterior.last_line**2, 0)
        return posterior

    @cached_property
    def _open(self) -> Floats:
        """The share of each row's own term that its label leaves unknown: all of it, for a row with no label."""
        share = np.ones(self.kernel.n_rows)
        share[self.labelled] = self.noise / (self.noise + self.landmarks.residual[self.labelled])
        return share

    @cached_property
    def _scaled(self) -> Floats:
        return self.landmarks.basis[self.labelled] / (self.noise + self.landmarks.residual[self.labelled, None])

    @cached_property
    def _spread(self) -> Floats:
        """The posterior covariance of the regression weights."""
        precision = self._scaled.T @ self.landmarks.basis[self.labelled]
        precision[np.diag_indices_from(precision)] += 1
        return np.asarray(linalg.inv(precision))

    def _variance(self, basis: Floats) -> Floats:
        parts = [((basis[block] @ self._spread) * basis[block]).sum(axis=1) for block in blocks(*basis.shape)]
        return np.asarray(np.maximum(np.concatenate(parts), 0))


def _residual(basis: Floats) -> Floats:
    return np.asarray(np.maximum(1 - np.einsum("ij,ij->i", basis, basis), 0))
