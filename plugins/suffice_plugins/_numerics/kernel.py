"""The RBF kernel on a pool."""

from __future__ import annotations

import copy
import functools
import math

import numpy as np

from suffice import Floats, Ints, Matrix, State, fits
from suffice_plugins._numerics.distances import squared_distances, squared_norms
from suffice_plugins._numerics.rows import blocks, evenly

# The whole matrix is kept only while it fits in 128 MB.
_MOST_ROWS_FOR_MATRIX = 4_000
# Nothing is approximated by default in pools of up to this size.
EXACT_ROWS = 5_000
_SAMPLE = 2_000


class Geometry:
    """Squared distances between rows, dense or sparse."""

    def __init__(self, features: Matrix) -> None:
        self.n_rows: int = features.shape[0]
        # Far from the origin, the dot-product form of a distance would lose all its digits.
        self._centre = features.mean(axis=0) if isinstance(features, np.ndarray) else None
        self.points = self._centred(features)
        self._norms = squared_norms(self.points)

    @staticmethod
    def of(state: State) -> Geometry:
        return state.shared(Geometry, lambda: Geometry(state.features))

    @functools.cached_property
    def total_variance(self) -> float:
        mean = np.asarray(self.points.mean(axis=0)).ravel()
        variance = float(self._norms.mean() - mean @ mean)
        return variance if variance > 1e-12 * self._norms.mean() else 1.0

    def between(self, rows: Ints | slice, columns: Ints | slice = slice(None)) -> Floats:
        everything = isinstance(columns, slice) and columns == slice(None)  # slicing would copy a sparse matrix
        others = self.points if everything else self.points[columns]
        return np.asarray(squared_distances(self.points[rows], others, (self._norms[rows], self._norms[columns])))

    def from_outside(self, features: Matrix, columns: Ints) -> Floats:
        return np.asarray(squared_distances(self._centred(features), self.points[columns]))

    def only(self, rows: Ints) -> Geometry:
        """The same distances, for a pool of just these rows."""
        part = copy.copy(self)
        part.n_rows = len(rows)
        part.points = self.points[rows]
        part._norms = self._norms[rows]
        return part

    def _centred(self, features: Matrix) -> Matrix:
        return features if self._centre is None else np.asarray(features - self._centre)


class RbfKernel:
    """`exp(-gamma · d²)` between the rows of a pool."""

    def __init__(self, geometry: Geometry, gamma: float) -> None:
        self.geometry = geometry
        self.gamma = gamma
        self.n_rows = geometry.n_rows
        self._matrix: Floats | None = None

    @staticmethod
    def of(state: State, gamma: float | str, scale: float = 1.0) -> RbfKernel:
        geometry = Geometry.of(state)
        width = scale * bandwidth(geometry, gamma)
        return state.shared((RbfKernel, width), lambda: RbfKernel(geometry, width))

    def rows(self, rows: Ints, columns: Ints | slice = slice(None)) -> Floats:
        if self.n_rows > _MOST_ROWS_FOR_MATRIX:
            return self.of_distances(self.geometry.between(rows, columns))
        if self._matrix is None:
            self._matrix = self.of_distances(self.geometry.between(slice(None)))
            np.fill_diagonal(self._matrix, 1.0)
        return self._matrix[rows] if isinstance(columns, slice) else self._matrix[np.ix_(rows, columns)]

    def from_outside(self, features: Matrix, columns: Ints) -> Floats:
        return self.of_distances(self.geometry.from_outside(features, columns))

    def only(self, rows: Ints) -> RbfKernel:
        """The same kernel, on a pool of just these rows."""
        return RbfKernel(self.geometry.only(rows), self.gamma)

    def weighted_sum(self, rows: Ints, weights: Floats) -> Floats:
        """`K[:, rows] @ weights`, in blocks."""
        if self.n_rows <= _MOST_ROWS_FOR_MATRIX:
            return self.rows(rows).T @ weights
        total = np.empty((self.n_rows, weights.shape[1]))
        for block in blocks(self.n_rows, len(rows)):
            total[block] = self.of_distances(self.geometry.between(block, rows)) @ weights
        return total

    def of_distances(self, squared: Floats) -> Floats:
        """Turn squared distances into kernel values, in place."""
        squared *= -self.gamma
        # Subnormal numbers carry few digits and slow all arithmetic on them.
        np.maximum(squared, -600.0, out=squared)
        return np.exp(squared, out=squared)


def density(state: State, kernel: fits.Kernel) -> Floats:
    """Each row's mean kernel value with all rows (Freytag, Eq. 12). Large pools use a sample of them."""

    def compute() -> Floats:
        rows = columns = np.arange(state.n_rows)
        if len(rows) > EXACT_ROWS:
            state.note(f"Approximate: in pools of over {EXACT_ROWS:,} rows, densities come from {_SAMPLE:,} of them.")
            columns = evenly(len(rows), _SAMPLE)
        return np.concatenate(
            [kernel.rows(rows[block], columns).mean(axis=1) for block in blocks(len(rows), len(columns))]
        )

    return state.shared((kernel, "density"), compute)


def bandwidth(geometry: Geometry, gamma: float | str) -> float:
    """A number as it is, `"mean"` for Kottke's mean criterion, or `"variance"` for 1 / Σ column variances."""
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "variance":
        return 1 / geometry.total_variance
    n = max(2, geometry.n_rows)
    return (n - 1) * math.log((n - 1) / 2e-12) / (4 * n * geometry.total_variance)
