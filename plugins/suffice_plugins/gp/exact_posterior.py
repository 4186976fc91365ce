"""The exact posterior, through a Cholesky factor on the labelled rows."""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np
from scipy import linalg

from suffice import Floats, Ints, Matrix
from suffice_plugins._numerics.kernel import RbfKernel

_SPARE_LINES = 128


class ExactPosterior:
    """The covariance is K − VᵀV, where V has one line for each labelled row."""

    def __init__(self, kernel: RbfKernel, noise: float, labelled: Ints) -> None:
        self.kernel = kernel
        self.noise = noise
        self.labelled = labelled
        self.last_line: Floats | None = None

    @cached_property
    def variance(self) -> Floats:
        return np.asarray(np.maximum(1 - np.einsum("ij,ij->j", self._explained, self._explained), 0))

    def mean(self, targets: Floats) -> Floats:
        return self.kernel.weighted_sum(self.labelled, self._solved(targets))

    def outside(self, features: Matrix, targets: Floats) -> tuple[Floats, Floats]:
        similarity = self.kernel.from_outside(features, self.labelled)
        variance = 1 - (self._whitened(similarity.T) ** 2).sum(axis=0)
        return similarity @ self._solved(targets), np.maximum(variance, 0)

    def detached(self) -> ExactPosterior:
        return ExactPosterior(self.kernel.only(self.labelled), self.noise, np.arange(len(self.labelled)))

    def covariance(self, rows: Ints) -> Floats:
        return self.kernel.rows(rows) - self._explained[:, rows].T @ self._explained

    def weights(self, rows: Ints) -> Floats:
        return self._solved(self.kernel.rows(self.labelled, rows)).T

    def after(self, row: Ints, covariance: Floats) -> ExactPosterior:
        posterior = ExactPosterior(self.kernel, self.noise, np.append(self.labelled, row))
        posterior.last_line = line = covariance / np.sqrt(self.variance[row] + self.noise)
        posterior._lines = self._lines.appended(len(self.labelled), line)
        posterior.variance = np.maximum(self.variance - line**2, 0)
        return posterior

    @property
    def _explained(self) -> Floats:
        """V."""
        return self._lines.room[: len(self.labelled)]

    @cached_property
    def _lines(self) -> _Lines:
        return _Lines(self._whitened(self.kernel.rows(self.labelled)), len(self.labelled))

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


@attrs.define(eq=False)
class _Lines:
    """V with room to grow, which successive posteriors share so that an answer copies nothing."""

    room: Floats
    used: int

    def appended(self, count: int, line: Floats) -> _Lines:
        lines = self
        if count != self.used or count == len(self.room):  # another posterior took that place, or there is none
            lines = _Lines(np.empty((count + _SPARE_LINES, len(line))), count)
            lines.room[:count] = self.room[:count]
        lines.room[count] = line
        lines.used = count + 1
        return lines
