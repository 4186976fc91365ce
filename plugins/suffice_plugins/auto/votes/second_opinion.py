"""What models say of rows whose votes they have not seen, so that no answer vouches for itself."""

from __future__ import annotations

import attrs
import numpy as np

from suffice import Classifier, Floats, Ints, State
from suffice_plugins._numerics.parallel import in_blocks
from suffice_plugins.auto.panel import Panel
from suffice_plugins.auto.votes.reliability import Reliability

_FOLDS = 4
_FEWEST_ROWS = 12  # with fewer, a model has no opinion worth hearing


@attrs.define(eq=False)
class SecondOpinion:
    """Each row belongs to a fold, and is judged by the panel that learned from the other folds."""

    panels: list[Panel]
    fold: Ints
    _scores: np.ndarray
    _is_scored: np.ndarray

    @staticmethod
    def learned(state: State, members: tuple[Classifier, ...], rows: Ints, targets: Floats) -> SecondOpinion:
        fold = state.shared(SecondOpinion, lambda: _folds(state))
        panels = []
        for number in range(_FOLDS if len(rows) >= _FEWEST_ROWS else 0):
            seen = fold[rows] != number
            panels.append(Panel.of(state.imagine(rows[seen], targets[seen].argmax(axis=1), targets[seen]), members))
        scores = np.zeros((state.n_rows, state.n_classes, len(members)), dtype=np.float32)
        return SecondOpinion(panels, fold, scores, np.zeros(state.n_rows, dtype=bool))

    def at(self, rows: Ints) -> Floats:
        """Log-scores, of shape (rows, classes, members)."""
        return self._scored(rows)[rows].astype(np.float64)

    def pooled(self, rows: Ints, fitted: Reliability) -> Floats:
        self._scored(rows)
        return in_blocks(lambda block: self.at(block) @ fitted.weights + fitted.intercepts, rows)

    def _scored(self, rows: Ints) -> np.ndarray:
        missing = rows[~self._is_scored[rows]]
        for number, panel in enumerate(self.panels):
            if len(own := missing[self.fold[missing] == number]):
                self._scores[own] = in_blocks(panel.at, own)
        self._is_scored[missing] = True
        return self._scores


def _folds(state: State) -> Ints:
    return np.random.default_rng(0).permutation(state.n_rows) % _FOLDS
