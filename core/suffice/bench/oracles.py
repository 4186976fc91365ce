"""Upper bounds that peek at the true labels. They exist only here, and reports mark them as oracles."""

from collections.abc import Callable

import attrs
import numpy as np

from suffice import Future, RankOne, State, look_ahead
from suffice.base.arrays import Floats, Ints
from suffice.base.errors import InputError


@attrs.frozen(eq=False)
class UpperBound:
    truth: Ints
    measure: Callable[[State, Future, Ints], Floats]

    def scores(self, state: State, candidates: Ints) -> Floats:
        certain = np.eye(state.n_classes)[self.truth]
        scores = np.empty(len(candidates))
        for label in np.unique(self.truth[candidates]):
            having = self.truth[candidates] == label
            scores[having] = look_ahead(
                state, candidates[having], lambda future: self.measure(state, future, self.truth), certain
            )
        return scores

    def validate(self, state: State) -> None:
        if self.measure is _auc_after and state.n_classes != 2:
            raise InputError("The AUC oracle needs two classes.")


def auc(scores: Floats, positive: Ints) -> float:
    """The chance that a positive row outscores a negative one, with ties counting half."""
    negatives = np.sort(scores[positive == 0])
    positives = scores[positive == 1]
    beaten = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right"))
    return float(beaten / (2 * len(negatives) * len(positives))) if len(negatives) and len(positives) else np.nan


def _output_change(state: State, future: Future, truth: Ints) -> Floats:
    """Freytag's Eq. 5 with the true label in place of the expectation."""
    view = future.view
    if isinstance(view, RankOne):
        return np.asarray(np.abs(view.weight).mean(axis=1) * np.abs(view.direction).mean(axis=1))
    return np.asarray(np.abs(view.scores - state.fit.scores).mean(axis=(1, 2)))


def _auc_after(state: State, future: Future, truth: Ints) -> Floats:
    """The rank sum of the positive rows among those that are unlabelled now, which orders as the AUC does."""
    view = future.view
    rows = state.unlabelled
    sign = np.array([-1.0, 1.0])
    if isinstance(view, RankOne):
        margins = view.old[rows] @ sign + view.weight[:, rows] * (view.direction @ sign)[:, None]
    else:
        margins = view.scores[:, rows] @ sign
    # The last bit of each margin carries its row's class through a plain sort, which is far quicker than argsort.
    tagged = (margins.astype(np.float32, order="C").view(np.int32) & ~1 | truth[rows].astype(np.int32)).view(np.float32)
    tagged.sort(axis=1)
    return np.asarray((tagged.view(np.int32) & 1).astype(np.float64) @ np.arange(len(rows), dtype=np.float64))


ORACLES = {"output_change": _output_change, "auc": _auc_after}
