"""In a large pool most rows are beyond doubt, and a few more answers do not change that."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import attrs
import numpy as np

from suffice import Floats, Ints, State

# Every row is scored anew when the labels have grown by this factor.
_GROWTH = 1.5
# So many most doubtful rows are those that the next questions come from.
_FRONT = 200
# A block has settled if it holds no more than this share of the changed decisions, and of the front.
_NEGLIGIBLE = 0.03


def last_full_round(state: State) -> int:
    """The label count of the latest round that scores every row. It follows from the answers, so a resume agrees."""
    newest_class = int(np.unique(state.answers, return_index=True)[1].max(initial=-1))
    full = state.rounds[0]
    for n_labels in state.rounds:
        if n_labels >= _GROWTH * full or full <= newest_class:
            full = n_labels
    return full


@attrs.frozen(eq=False)
class FullRound:
    """Every row's scores after `n_labels` labels."""

    n_labels: int
    scores: Floats

    def rescored(self, state: State, score: Callable[[Ints], Floats], first_block: int) -> Floats:
        """Scores the unlabelled rows anew from the most doubtful on, in growing blocks, until one has settled."""
        order = self._order[state.labels[self._order] < 0]
        # Blocks are counted in different margins, so that a large group of copies cannot fill one.
        steps = np.flatnonzero(np.diff(self._margins[order], prepend=-1))
        # An answer that contradicts a sure row casts doubt on every row that was no surer.
        asked = state.labelled[self.n_labels :]
        answers = state.answers[self.n_labels :]
        refuted = self._margins[asked][self.scores[asked].argmax(axis=1) != answers].max(initial=0)

        scores = self.scores.copy()
        front = np.empty(0)
        start = 0
        done = 0
        all_flips = 0
        while start < len(order):
            done += max(first_block, done // 2)
            end = int(steps[done]) if done < len(steps) else len(order)
            block = np.sort(order[start:end])
            scores[block] = fresh = score(block)
            margins = _margins(fresh)
            front = np.sort(np.concatenate([front, margins]))[:_FRONT]
            flips = int((fresh.argmax(axis=1) != self.scores[block].argmax(axis=1)).sum())
            all_flips += flips
            is_settled = flips <= _NEGLIGIBLE * all_flips and (margins <= front[-1]).sum() <= _NEGLIGIBLE * _FRONT
            if is_settled and self._margins[order[start]] > refuted:
                break
            start = end
        return scores

    @cached_property
    def _margins(self) -> Floats:
        return _margins(self.scores)

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self._margins, kind="stable")


def _margins(scores: Floats) -> Floats:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return np.asarray(best - second)
