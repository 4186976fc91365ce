"""Chooses the compiled form of a look-ahead on a Gaussian process, where there is one."""

from typing import Any

import numpy as np

from suffice import Floats, Ints, ProbabilityEstimator, State
from suffice_plugins._numerics.kernel import blocks
from suffice_plugins.estimators.probit import Probit

# Past this many pairs of rows the general look-ahead takes over, and says that it cannot finish.
_MOST_PAIRS = 2_500_000_000


def risk_after(
    state: State, candidates: Ints, estimator: ProbabilityEstimator, weights: Floats, chances: Floats
) -> Floats | None:
    fit: Any = state.fit
    applies = hasattr(fit, "posterior") and state.n_classes == 2 and estimator == Probit()
    if not applies or state.costs.matrix is not None or len(candidates) * state.n_rows > _MOST_PAIRS:
        return None
    from suffice_plugins._numerics import gp_loops

    outputs = np.ascontiguousarray(fit.scores[:, 1])
    parts = [
        gp_loops.risk_after(rows, fit.posterior.covariance(rows), outputs, fit.variance, fit.noise, weights, chances)
        for rows in (candidates[block] for block in blocks(len(candidates), state.n_rows))
    ]
    return np.concatenate(parts)
