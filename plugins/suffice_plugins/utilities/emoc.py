"""Expected model output change."""

from typing import Any, ClassVar, cast

import attrs
import numpy as np

from suffice import Floats, Future, Ints, Loss, ProbabilityEstimator, RankOne, State, component, look_ahead
from suffice_plugins.losses.outputs import Absolute
from suffice_plugins.utilities._common import prediction, validate_parts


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
        if factorises and hasattr(state.fit, "reach"):
            return cast("Floats", state.fit.reach(state)[candidates] * expected_step(state, candidates, chances))
        old = prediction(state, state.fit, self.loss, estimator)

        def change(future: Future) -> Floats:
            view = future.view
            if factorises and isinstance(view, RankOne):
                return np.asarray(np.abs(view.weight).mean(axis=1) * np.abs(view.direction).mean(axis=1))
            return np.asarray(self.loss(old, prediction(state, view, self.loss, estimator)).mean(axis=1))

        return look_ahead(state, candidates, change, chances)

    def validate(self, state: State) -> None:
        validate_parts(state, self.estimator, self.loss)


def expected_step(state: State, candidates: Ints, chances: Floats) -> Floats:
    """The expected size of the rank-one direction. For the GP it is E|y − f(c)| / (var(c) + noise)."""
    step, size = np.empty(len(candidates)), max(1, 1_000_000 // state.n_classes**2)
    for start in range(0, len(candidates), size):
        rows = candidates[start : start + size]
        sizes = np.abs(cast("Any", state.fit).directions(rows)).mean(axis=2)
        step[start : start + size] = (chances[rows] * sizes.T).sum(axis=1)
    return step
