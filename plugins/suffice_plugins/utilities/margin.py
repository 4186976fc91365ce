"""Margin sampling."""

import attrs
import numpy as np

from suffice import Floats, Ints, ProbabilityEstimator, State, component
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class Margin:
    """1 minus the gap between the two best classes: the rows nearest to a decision boundary.

    Args:
        estimator: The loop's own, without its prior, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")

    def scores(self, state: State, candidates: Ints) -> Floats:
        merit = state.probabilities(self.estimator or without_prior(state.estimator))[candidates]
        if (matrix := state.costs.matrix) is not None:
            merit = -merit @ matrix / matrix.max()
        second, best = np.partition(merit, -2, axis=1)[:, -2:].T
        return np.asarray(1 - (best - second))
