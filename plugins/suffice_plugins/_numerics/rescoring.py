"""In a large pool most rows are beyond doubt, and a few more answers do not change that."""

from __future__ import annotations

from collections.abc import Callable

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
    order: Ints  # the most doubtful row first
    steps: Ints  # the places in `order` at which the doubt changes, so that copies count once

    @staticmethod
    def of(n_labels: int, scores: Floats) -> FullRound:
        margins = _margins(scores)
        order = np.argsort(margins, kind="stable")
        return FullRound(n_labels, scores, order, np.flatnonzero(np.diff(margins[order], prepend=-1)))

    def rescored(self, state: State, score: Callable[[Ints], Floats], first_block: int) -> Floats:
        """Scores anew from the most doubtful row on, in growing blocks, until a whole block has settled."""
        rows, answers = state.labelled[self.n_labels :], state.answers[self.n_labels :]
        surprised = np.zeros(state.n_rows, dtype=bool)
        surprised[rows] = self.scores[rows].argmax(axis=1) != answers
        # An answer that contradicts a sure row casts doubt on every row that was no surer.
        at_least = int(np.flatnonzero(surprised[self.order]).max(initial=0))

        scores, front = self.scores.copy(), np.empty(0)
        start, done, all_flips = 0, 0, 0
        while start < state.n_rows:
            done += max(first_block, done // 2)
            end = int(self.steps[done]) if done < len(self.steps) else state.n_rows
            block = np.sort(self.order[start:end])
            scores[block] = fresh = score(block)
            margins = _margins(fresh)[state.labels[block] < 0]
            front = np.sort(np.concatenate([front, margins]))[:_FRONT]
            flips = int((fresh.argmax(axis=1) != self.scores[block].argmax(axis=1)).sum())
            all_flips += flips
            in_front = (margins <= front.max(initial=0)).sum()
            if start > at_least and flips <= _NEGLIGIBLE * all_flips and in_front <= _NEGLIGIBLE * _FRONT:
                break
            start = end
        return scores


def _margins(scores: Floats) -> Floats:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return np.asarray(best - second)
