"""Entropy sampling."""

import attrs

from suffice import Floats, Ints, ProbabilityEstimator, State, component
from suffice_plugins._numerics.utilities import entropy
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class MaxEntropy:
    """−Σ p log p: the rows whose class is the least certain (Shannon's entropy; see Settles, 2009).

    Args:
        estimator: The loop's own, without its prior, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")

    def scores(self, state: State, candidates: Ints) -> Floats:
        return entropy(state.probabilities(self.estimator or without_prior(state.estimator))[candidates])
