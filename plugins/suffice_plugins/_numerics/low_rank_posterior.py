"""The posterior under a Nyström kernel, whose time and memory grow in step with the rows."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy import linalg

from suffice import Floats, Ints, Matrix, State
from suffice_plugins._numerics.kernel import Kernel, blocks

# Rows that stand for the pool in a mean over all rows.
_PROBES = 256


class Landmarks:
    """Features Φ with K ≈ ΦΦᵀ. What they miss of a row's own variance is kept as that row's alone."""

    def __init__(self, kernel: Kernel, rank: int) -> None:
        self.kernel = kernel
        shuffled = np.random.default_rng(0).permutation(kernel.n_rows)
        self._rows, self.probes = shuffled[:rank], shuffled[-_PROBES:]
        values, vectors = linalg.eigh(kernel.rows(self._rows, self._rows))
        useful = values > 1e-6 * values.max()
        self._projection = vectors[:, useful] / np.sqrt(values[useful])
        everyone = np.arange(kernel.n_rows)
        self.basis = np.empty((kernel.n_rows, int(useful.sum())))
        for block in blocks(kernel.n_rows, rank):
            self.basis[block] = kernel.rows(everyone[block], self._rows) @ self._projection
        self.residual = _residual(self.basis)

    def outside(self, features: Matrix) -> Floats:
        return np.asarray(self.kernel.from_outside(features, self._rows) @ self._projection)


class LowRankPosterior:
    """Bayesian linear regression on Φ. A labelled row's residual variance counts as more noise."""

    def __init__(self, landmarks: Landmarks, noise: float, labelled: Ints) -> None:
        self.landmarks = landmarks
        self.kernel = landmarks.kernel
        self.noise = noise
        self.labelled = labelled
        self.last_line: Floats | None = None  # the rank-one term that led here

    @cached_property
    def variance(self) -> Floats:
        return self._variance(self.landmarks.basis) + self.landmarks.residual

    def mean(self, targets: Floats) -> Floats:
        return self.landmarks.basis @ (self._spread @ (self._scaled.T @ targets))

    def outside(self, features: Matrix, targets: Floats) -> tuple[Floats, Floats]:
        basis = self.landmarks.outside(features)
        return basis @ (self._spread @ (self._scaled.T @ targets)), self._variance(basis) + _residual(basis)

    def covariance(self, rows: Ints) -> Floats:
        return (self.landmarks.basis[rows] @ self._spread) @ self.landmarks.basis.T

    def reach(self, state: State) -> Floats:
        return state.shared((self.landmarks, self.noise), _RunningProbes).reach(self)

    def weights(self, rows: Ints) -> Floats:
        return self.landmarks.basis[rows] @ (self._spread @ self._scaled.T)

    def given(self, labelled: Ints) -> LowRankPosterior:
        return LowRankPosterior(self.landmarks, self.noise, labelled)

    def after(self, row: Ints, covariance: Floats) -> LowRankPosterior:
        posterior = self.given(np.append(self.labelled, row))
        deviation = np.sqrt(self.variance[row] + self.noise)
        direction = self._spread @ self.landmarks.basis[row[0]] / deviation
        posterior._spread = self._spread - np.outer(direction, direction)
        posterior.last_line = covariance / deviation
        posterior.variance = np.maximum(self.variance - posterior.last_line**2, 0)
        return posterior

    def probe_covariance(self) -> Floats:
        basis = self.landmarks.basis
        return basis @ (self._spread @ basis[self.landmarks.probes].T)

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


class _RunningProbes:
    """Every row's covariance with the probes, carried from one answer to the next."""

    def __init__(self) -> None:
        self._labelled: Ints | None = None

    def reach(self, posterior: LowRankPosterior) -> Floats:
        from suffice_plugins._numerics.covariance_loops import downdate_probes

        labelled, line = posterior.labelled, posterior.last_line
        if self._labelled is not None and np.array_equal(self._labelled, labelled):
            return self._reach
        follows = self._labelled is not None and np.array_equal(self._labelled, labelled[:-1])
        self._labelled = None  # an interrupted update must not be trusted
        if line is None or not follows:
            self._matrix, line = posterior.probe_covariance(), np.zeros(posterior.kernel.n_rows)
        self._reach: Floats = downdate_probes(self._matrix, line, line[posterior.landmarks.probes])
        self._labelled = labelled
        return self._reach


def _residual(basis: Floats) -> Floats:
    return np.asarray(np.maximum(1 - np.einsum("ij,ij->i", basis, basis), 0))
