"""Value of information."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Future, Ints, ProbabilityEstimator, State, Unit, component, look_ahead
from suffice_plugins._numerics.utilities import unlabelled_weights, without_candidate
from suffice_plugins.parzen import gains as parzen_gains
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class Voi:
    """Σ(1 − Σp²) over the unlabelled rows, minus the same after the answer (Joshi et al., 2012).

    Args:
        estimator: The loop's own, without its prior, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")
    unit: ClassVar[Unit] = Unit.ERRORS_SAVED
    preset: ClassVar[str] = "paper"

    def scores(self, state: State, candidates: Ints) -> Floats:
        estimator = self.estimator or without_prior(state.estimator)
        weights = unlabelled_weights(state)
        chances = state.probabilities(estimator)
        fast = parzen_gains.purity_gain(state, estimator, weights, chances)
        if fast is not None:
            return fast[candidates]
        before = _risk(state, estimator.probabilities(state.fit))

        def saved(future: Future) -> Floats:
            return (before - without_candidate(_risk(state, estimator.probabilities(future.view)), future)) @ weights

        return look_ahead(state, candidates, saved, chances)


def _risk(state: State, p: Floats) -> Floats:
    """The expected cost of a decision that is drawn from p."""
    matrix = state.costs.matrix
    return np.asarray(1 - (p**2).sum(axis=-1) if matrix is None else (p @ matrix * p).sum(axis=-1))
