"""Uncertainty sampling."""

import attrs

from suffice import Floats, Ints, ProbabilityEstimator, State, component
from suffice_plugins._numerics.utilities import least_risk
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class LeastConfidence:
    """1 − max p: the rows that the classifier is least sure of (Lewis and Gale, 1994).

    Args:
        estimator: The loop's own, without its prior, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")

    def scores(self, state: State, candidates: Ints) -> Floats:
        return least_risk(state, state.probabilities(self.estimator or without_prior(state.estimator))[candidates])
