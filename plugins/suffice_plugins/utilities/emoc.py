"""Expected model output change."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Future, Ints, Loss, ProbabilityEstimator, RankOne, State, component, look_ahead
from suffice.fits import Factorising, WithPosterior, offers
from suffice_plugins.losses.outputs import Absolute
from suffice_plugins.utilities._common import prediction


@attrs.frozen
class Emoc:
    """How far an answer is expected to move the outputs, averaged over all rows (Freytag, Eq. 5).

    Args:
        estimator: Gives p(y|c). The loop's own by default, which for `gp` is Eq. 8.
        loss: Compares the old outputs with the new.
    """

    estimator: ProbabilityEstimator | None = component("estimator")
    loss: Loss = component("loss", Absolute())
    preset: ClassVar[str] = "emoc"

    def scores(self, state: State, candidates: Ints) -> Floats:
        estimator = self.estimator or state.estimator
        chances, factorises = state.probabilities(estimator), self.loss == Absolute()
        if factorises and offers(fit := state.fit, Factorising):
            return fit.reach(state)[candidates] * expected_step(fit, candidates, chances)
        old = prediction(state, state.fit, self.loss, estimator)

        def change(future: Future) -> Floats:
            view = future.view
            if factorises and isinstance(view, RankOne):
                return np.asarray(np.abs(view.weight).mean(axis=1) * np.abs(view.direction).mean(axis=1))
            return np.asarray(self.loss(old, prediction(state, view, self.loss, estimator)).mean(axis=1))

        return look_ahead(state, candidates, change, chances)


def expected_step(fit: Factorising | WithPosterior, candidates: Ints, chances: Floats) -> Floats:
    """The expected size of the rank-one direction. For the GP it is E|y − f(c)| / (var(c) + noise)."""
    return np.asarray(np.einsum("ij,ij->i", chances[candidates], fit.step_sizes(candidates)))
