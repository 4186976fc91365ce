"""Expected probabilistic gain."""

from typing import ClassVar

import attrs

from suffice import Floats, Future, Ints, Loss, ProbabilityEstimator, State, Unit, component, look_ahead
from suffice_plugins._numerics.utilities import error_weights, prediction, without_candidate
from suffice_plugins.gp import gains as gp_gains
from suffice_plugins.losses.decisions import users_loss
from suffice_plugins.parzen import gains as parzen_gains


@attrs.frozen
class Xpal:
    """The expected fall in the classifier's risk, averaged over all rows (Kottke, Eq. 11).

    Args:
        estimator: Gives p⁺ on the evaluation rows (Kottke's α). The loop's own by default.
        candidate_estimator: Gives p(y|c) for the candidate's answer (Kottke's β). `estimator` by default.
        loss: The user's cost matrix, or else zero-one, by default.
    """

    estimator: ProbabilityEstimator | None = component("estimator")
    candidate_estimator: ProbabilityEstimator | None = component("estimator")
    loss: Loss | None = component("loss")
    preset: ClassVar[str] = "paper"

    @property
    def unit(self) -> Unit | None:
        return Unit.ERROR_RATE if self.loss is None or self.loss.compares == "decisions" else None

    def scores(self, state: State, candidates: Ints) -> Floats:
        return self.risk_reduction(state, candidates, error_weights(state) / state.n_rows, own_row=True)

    def risk_reduction(self, state: State, candidates: Ints, weights: Floats, own_row: bool) -> Floats:
        """E over y of Σ over e of weight(e) · [loss of the old prediction − loss of the new], both under p⁺."""
        estimator = self.estimator or state.estimator
        loss = self.loss or users_loss(state)
        chances = self.chances(state)
        fast = parzen_gains.flip_gain(state, estimator, loss, weights, chances, own_row)
        if fast is not None:
            return fast[candidates]
        fast = gp_gains.flip_gain(state, candidates, estimator, loss, weights, chances, own_row)
        if fast is not None:
            return fast
        old = prediction(state, state.fit, loss, estimator)

        def saved(future: Future) -> Floats:
            truth = estimator.probabilities(future.view)
            by_row = loss(truth, old) - loss(truth, prediction(state, future.view, loss, estimator))
            return (by_row if own_row else without_candidate(by_row, future)) @ weights

        return look_ahead(state, candidates, saved, chances)

    def chances(self, state: State) -> Floats:
        return state.probabilities(self.candidate_estimator or self.estimator)
