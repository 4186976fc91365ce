"""Expected error reduction."""

from typing import ClassVar

import attrs

from suffice import Floats, Future, Ints, ProbabilityEstimator, State, Unit, component, look_ahead
from suffice_plugins._numerics.utilities import least_risk, unlabelled_weights
from suffice_plugins.gp import gains as gp_gains
from suffice_plugins.parzen import gains as parzen_gains
from suffice_plugins.parzen.dirichlet import without_prior


@attrs.frozen
class Mc:
    """The expected rise of max p, summed over the unlabelled rows (Roy and McCallum, 2001).

    Args:
        estimator: The loop's own, without its prior, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")
    unit: ClassVar[Unit] = Unit.ERRORS_SAVED
    preset: ClassVar[str] = "paper"

    def scores(self, state: State, candidates: Ints) -> Floats:
        estimator = self.estimator or self.default_estimator(state)
        weights = unlabelled_weights(state)
        chances = state.probabilities(estimator)
        fast = parzen_gains.confidence_gain(state, estimator, weights, chances)
        if fast is not None:
            return fast[candidates]
        before = least_risk(state, estimator.probabilities(state.fit))
        after = gp_gains.risk_after(state, candidates, estimator, weights, chances)
        if after is not None:
            return before @ weights - after

        def saved(future: Future) -> Floats:
            return (before - least_risk(state, estimator.probabilities(future.view))) @ weights

        return look_ahead(state, candidates, saved, chances)

    def default_estimator(self, state: State) -> ProbabilityEstimator:
        return without_prior(state.estimator)
