"""The whole posterior covariance of a small pool, carried from one answer to the next."""

import numpy as np

from suffice import Floats, Ints
from suffice_plugins._numerics.kernel import Kernel

_MAX_ROWS = 5_000


class RunningCovariance:
    """A workspace that the loop owns. One more labelled row costs one pass over half the matrix."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._labelled: Ints | None = None

    @staticmethod
    def fits(n_rows: int) -> bool:
        return n_rows <= _MAX_ROWS

    def reach(self, labelled: Ints, explained: Floats) -> Floats:
        """The mean absolute value in each row of K − VᵀV."""
        from suffice_plugins._numerics.covariance_loops import downdate

        if self._labelled is not None and np.array_equal(self._labelled, labelled):
            return self._reach
        follows = self._labelled is not None and np.array_equal(self._labelled, labelled[:-1])
        self._labelled = None  # an interrupted update must not be trusted
        if follows:
            line = explained[-1]
        else:
            line = np.zeros(self._kernel.n_rows)
            self._matrix = self._kernel.rows(np.arange(self._kernel.n_rows))
            self._matrix -= explained.T @ explained
        self._reach: Floats = downdate(self._matrix, np.ascontiguousarray(line)) / self._kernel.n_rows
        self._labelled = labelled
        return self._reach
