"""Each row's mean absolute posterior covariance with the pool, which is emoc's costly factor."""

import numpy as np

from suffice import Floats, InputError, Ints, State
from suffice_plugins._numerics.kernel import EXACT_ROWS
from suffice_plugins._numerics.rows import blocks, evenly
from suffice_plugins.gp.posterior import PoolPosterior

_MOST_ROWS_FOR_ALL_PAIRS = 30_000


def reach(state: State, posterior: PoolPosterior, rank: int, n_probes: int) -> Floats:
    """The mean is over all rows, or over a sample of `n_probes` of them."""
    n_rows = state.n_rows
    if n_probes < n_rows or n_rows <= EXACT_ROWS:
        key = posterior.kernel, posterior.noise, rank, n_probes
        return state.shared(key, lambda: _Running(evenly(n_rows, n_probes), n_rows)).reach(posterior)
    if n_rows > _MOST_ROWS_FOR_ALL_PAIRS:
        raise InputError(
            f"The covariance of all {n_rows:,} rows would take minutes for each question. "
            "Set gp's probes = 500, or leave it out."
        )
    rows = np.arange(n_rows)
    return np.concatenate([np.abs(posterior.covariance(rows[block])).mean(axis=1) for block in blocks(n_rows, n_rows)])


class _Running:
    """A workspace that the loop owns: the probes' covariance with every row, carried from one answer to the next."""

    def __init__(self, probes: Ints, n_rows: int) -> None:
        self._probes = probes
        self._matrix = np.empty((len(probes), n_rows))
        self._labelled: Ints | None = None

    def reach(self, posterior: PoolPosterior) -> Floats:
        from suffice_plugins.gp.loops import downdate, downdate_probes

        labelled = posterior.labelled
        line = posterior.last_line
        probes = self._probes
        n_rows = posterior.kernel.n_rows
        if self._labelled is not None and np.array_equal(self._labelled, labelled):
            return self._reach
        follows = self._labelled is not None and np.array_equal(self._labelled, labelled[:-1])
        self._labelled = None  # an interrupted update must not be trusted
        if line is None or not follows:
            line = np.zeros(n_rows)
            for block in blocks(len(probes), n_rows // 8):
                self._matrix[block] = posterior.covariance(probes[block])
        if len(probes) == n_rows:
            sums = downdate(self._matrix, line)
        else:
            sums = downdate_probes(self._matrix, line, line[probes])
            # A row's own variance is far above its covariances, so it counts once whether or not the row is a probe.
            sums[probes] -= np.abs(self._matrix[np.arange(len(probes)), probes])
            sums = sums * (n_rows - 1) / len(probes) + posterior.variance
        self._reach: Floats = sums / n_rows
        self._labelled = labelled
        return self._reach
