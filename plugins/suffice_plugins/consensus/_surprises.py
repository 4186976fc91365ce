"""A model errs on whole kinds of row. So an answer that surprises casts doubt on like rows with the same guess."""

import numpy as np

from suffice import Floats, Ints, State
from suffice_plugins._numerics.distances import FARTHEST, squared_distances
from suffice_plugins._numerics.parallel import in_blocks
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space

_WIDTH = 0.7  # of a kind of row, as a share of the pool's variance
# A surprise on a sure row says more than one on a doubtful row, whose noise grows with the variance of its label.
_NOISE, _DOUBT_NOISE = 1.0, 6.0
_MOST_ANSWERS = 1_200
_FLOOR = 0.003


def surprises(state: State, expected: Floats, guessed: Ints) -> Floats:
    """Log-scores to add for every row, from a Gaussian process on what the answers differed from `expected`.

    A labelled row gets what the answers before it said.
    """
    from scipy import linalg

    if not len(state.labelled):
        return np.zeros_like(expected)
    space, some = Space.of(state, "tamed"), evenly(len(state.labelled), _MOST_ANSWERS)
    asked = state.labelled[some]

    def likeness(rows: Ints) -> Floats:
        distances = squared_distances(space.points[rows], space.points[asked]) / (_WIDTH * space.total_variance)
        return np.asarray(np.exp(-np.minimum(distances, FARTHEST)) * (guessed[rows, None] == guessed[asked]))

    residuals, noise = (
        state.targets[some] - expected[asked],
        _NOISE + _DOUBT_NOISE * (1 - (expected[asked] ** 2).sum(1)),
    )
    factor = linalg.cholesky(likeness(asked) + np.diag(noise), lower=True)
    news = linalg.solve_triangular(factor, residuals, lower=True)
    weights = linalg.solve_triangular(factor.T, news).astype(np.float32)
    shifts = in_blocks(lambda rows: likeness(rows) @ weights, np.arange(state.n_rows)).astype(np.float64)
    shifts[asked] = residuals - np.diag(factor)[:, None] * news
    return np.asarray(np.log(np.maximum(expected + shifts, expected / 4) + _FLOOR) - np.log(expected + _FLOOR))
