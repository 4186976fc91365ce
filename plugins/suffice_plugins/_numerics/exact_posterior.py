"""The exact posterior, through a Cholesky factor on the labelled rows."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy import linalg

from suffice import Floats, InputError, Ints, Matrix, State
from suffice_plugins._numerics.covariance import RunningCovariance
from suffice_plugins._numerics.kernel import Kernel, blocks

_MOST_ROWS_FOR_REACH = 30_000


class ExactPosterior:
    """The covariance is K − VᵀV, where V has one line for each labelled row."""

    def __init__(self, kernel: Kernel, noise: float, labelled: Ints, explained: Floats | None = None) -> None:
        self.kernel = kernel
        self.noise = noise
        self.labelled = labelled
        self._explained = explained

    @cached_property
    def variance(self) -> Floats:
        return np.asarray(np.maximum(1 - np.einsum("ij,ij->j", self.explained, self.explained), 0))

    @property
    def explained(self) -> Floats:
        """V."""
        if self._explained is None:
            self._explained = self._whitened(self.kernel.rows(self.labelled))
        return self._explained

    def mean(self, targets: Floats) -> Floats:
        return self.kernel.weighted_sum(self.labelled, self._solved(targets))

    def outside(self, features: Matrix, targets: Floats) -> tuple[Floats, Floats]:
        similarity = self.kernel.from_outside(features, self.labelled)
        variance = 1 - (self._whitened(similarity.T) ** 2).sum(axis=0)
        return similarity @ self._solved(targets), np.maximum(variance, 0)

    def covariance(self, rows: Ints) -> Floats:
        return self.kernel.rows(rows) - self.explained[:, rows].T @ self.explained

    def reach(self, state: State) -> Floats:
        if RunningCovariance.fits(self.kernel.n_rows):
            running = state.shared((self.kernel, self.noise), lambda: RunningCovariance(self.kernel))
            return running.reach(self.labelled, self.explained)
        if self.kernel.n_rows > _MOST_ROWS_FOR_REACH:
            raise InputError(
                f"The exact covariance of {self.kernel.n_rows:,} rows would take minutes for each question. "
                "Set gp's rank = 512, or leave it out."
            )
        rows = np.arange(self.kernel.n_rows)
        parts = [np.abs(self.covariance(rows[block])).mean(axis=1) for block in blocks(len(rows), len(rows))]
        return np.concatenate(parts)

    def weights(self, rows: Ints) -> Floats:
        return self._solved(self.kernel.rows(self.labelled, rows)).T

    def given(self, labelled: Ints) -> ExactPosterior:
        return ExactPosterior(self.kernel, self.noise, labelled)

    def after(self, row: Ints, covariance: Floats) -> ExactPosterior:
        line = covariance / np.sqrt(self.variance[row] + self.noise)
        labelled = np.append(self.labelled, row)
        posterior = ExactPosterior(self.kernel, self.noise, labelled, np.vstack([self.explained, line]))
        posterior.variance = np.maximum(self.variance - line**2, 0)
        return posterior

    @cached_property
    def _factor(self) -> Floats:
        gram = self.kernel.rows(self.labelled, self.labelled)
        gram[np.diag_indices_from(gram)] += self.noise
        return np.asarray(linalg.cholesky(gram, lower=True, overwrite_a=True, check_finite=False))

    def _whitened(self, columns: Floats) -> Floats:
        if not len(self.labelled):
            return columns
        return np.ascontiguousarray(linalg.solve_triangular(self._factor, columns, lower=True, check_finite=False))

    def _solved(self, columns: Floats) -> Floats:
        if not len(self.labelled):
            return columns
        return np.asarray(linalg.cho_solve((self._factor, True), columns, check_finite=False))
