"""A choice among utilities that is learned during the run."""

import attrs
import numpy as np

from suffice import Floats, Ints, State, Utility, component, normalised
from suffice_plugins._settings import count, number

_SHARPNESS = 8.0  # an arm's advice on a row is the share of rows that it scores no higher, to this power


@attrs.frozen
class Bandit:
    """Follows the utilities whose favourite rows have changed the most labels, after Hsu and Lin (2015).

    As in Exp4, every arm advises on every row, and shares in the reward of a row as far as it advised it. The reward is
    how many of the pool's labels the answer changed.

    Args:
        arms: Any utilities.
        rate: How quickly it shifts its trust.
        window: It remembers so many of the latest answers, since the best arm changes as a run goes on.
    """

    arms: tuple[Utility, ...] = component("utility", ("suffice:xpal_tr", "suffice:lc", "suffice:mc", "suffice:random"))
    rate: float = attrs.field(default=2.0, validator=number())
    window: int = attrs.field(default=100, validator=count())

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.arms, tuple) or not self.arms:
            raise ValueError('it needs a list of arms, as in arms = ["xpal_tr", "lc"]')

    @property
    def preset(self) -> str:
        return next((name for arm in self.arms if (name := getattr(arm, "preset", None))), "auto")

    def scores(self, state: State, candidates: Ints) -> Floats:
        return np.asarray(self._advice(state)[candidates] @ self.weights(state))

    def weights(self, state: State) -> Floats:
        """The trust in each arm. It follows from the answers alone, so it survives an undo and a resume."""
        lines = np.vstack([np.empty((0, 1 + len(self.arms))), *state.foreseen(repr(self), self._tried, self.window)])
        rewards = lines[:, 0]
        advice = lines[:, 1:]
        if len(lines) < 2:
            return normalised(np.ones(len(self.arms)))
        # Rewards fall as the model settles, so each is held against those just before and after it.
        usual = np.convolve(np.pad(rewards, 3, mode="reflect"), np.ones(7) / 7, mode="valid")
        gains = self.rate * (rewards - usual) @ (advice - advice.mean(axis=0))
        return normalised(np.exp(gains - gains.max()))

    def _advice(self, state: State) -> Floats:
        def made() -> Floats:
            advice = np.zeros((state.n_rows, len(self.arms)))
            rows = state.unlabelled
            for place, arm in enumerate(self.arms):
                scores = state.scores(arm, rows)
                advice[rows, place] = (np.searchsorted(np.sort(scores), scores, "right") / len(rows)) ** _SHARPNESS
            return advice

        return state.cached(id(self), made)

    def _tried(self, before: State, rows: Ints, answers: Ints) -> Floats:
        """For each row of a round, the round's reward and each arm's advice."""
        is_known = answers < before.n_classes  # of two new classes in a round, the model has room for only one
        after = before.imagine(np.r_[before.labelled, rows[is_known]], np.r_[before.answers, answers[is_known]])
        changed = (after.decisions() != before.decisions())[before.unlabelled].sum() / max(1, len(rows))
        return np.column_stack([np.full(len(rows), np.log1p(changed)), self._advice(before)[rows]])
