"""Transductive probabilistic gain."""

import attrs

from suffice import Floats, Ints, State, Unit
from suffice_plugins._numerics.utilities import prediction, unlabelled_weights
from suffice_plugins.losses.decisions import ZeroOne, users_loss
from suffice_plugins.parzen.xpal import Xpal


@attrs.frozen
class XpalTr(Xpal):
    """The wrong labels that an answer is expected to save in the pool (Kottke, Eq. 20).

    It has the settings of `xpal`.
    """

    @property
    def unit(self) -> Unit | None:
        return Unit.ERRORS_SAVED if self.loss is None or self.loss.compares == "decisions" else None

    def scores(self, state: State, candidates: Ints) -> Floats:
        """Eq. 21: what the answer teaches about other rows, plus what it settles on its own."""
        return self.inductive_gain(state, candidates) + self.candidate_gain(state, candidates)

    def parts(self, state: State, candidates: Ints) -> dict[str, Floats]:
        return {
            "inductive gain": self.inductive_gain(state, candidates),
            "candidate gain": self.candidate_gain(state, candidates),
        }

    def inductive_gain(self, state: State, candidates: Ints) -> Floats:
        """The expected fall in loss, summed over the unlabelled rows other than the candidate."""
        return self.risk_reduction(state, candidates, unlabelled_weights(state), own_row=False)

    def candidate_gain(self, state: State, candidates: Ints) -> Floats:
        """Σ over y of p(y|c) · L(y, f(c)): the candidate can no longer be wrong."""
        loss = self.loss or users_loss(state)
        if (
            isinstance(loss, ZeroOne) and state.costs.matrix is None
        ):  # the same, without a row of zeros for each decision
            wrong = 1 - self.chances(state)[candidates, state.decisions(state.fit)[candidates]]
            return wrong * unlabelled_weights(state)[candidates]
        predicted = prediction(state, state.fit, loss, self.estimator or state.estimator)
        return (loss(self.chances(state), predicted) * unlabelled_weights(state))[candidates]
