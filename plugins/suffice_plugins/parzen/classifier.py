"""The Parzen window classifier."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, Matrix, Outputs, ProbabilityEstimator, RankOne, State
from suffice.fits import Neighbours
from suffice_plugins._numerics.kernel import EXACT_ROWS, RbfKernel, density
from suffice_plugins._settings import count, number
from suffice_plugins.parzen.dirichlet import Dirichlet
from suffice_plugins.parzen.neighbours import nearest

_NEIGHBOURS = 256
_SLOW_PAIRS = 100_000_000
_MOST_PAIRS = 300_000_000  # 3.6 GB


@attrs.frozen
class Parzen:
    """Kernel frequencies: each answer votes for its class on the rows near it (Kottke, Sect. 3).

    Args:
        gamma: The RBF kernel's inverse width: a number, `"mean"` (the mean criterion) or `"variance"`.
        neighbours: How many rows each look-ahead step considers around a row. `"auto"` takes all of
            them in pools of up to 5,000 rows, and 256 in larger ones.
    """

    gamma: float | str = attrs.field(default="mean", validator=number(above=True, words=("mean", "variance")))
    neighbours: int | str = attrs.field(default="auto", validator=count(words=("auto",)))
    outputs: ClassVar[str] = "frequencies"
    estimator: ClassVar[ProbabilityEstimator] = Dirichlet()

    def fit(self, state: State) -> ParzenFit:
        kernel = RbfKernel.of(state, self.gamma)
        votes = np.eye(state.n_classes)[state.answers]
        return ParzenFit(self, kernel, state.labelled, state.answers, kernel.weighted_sum(state.labelled, votes))


@attrs.frozen(eq=False)
class ParzenFit:
    settings: Parzen
    kernel: RbfKernel
    labelled: Ints
    answers: Ints
    scores: Floats

    def extended(self, state: State) -> ParzenFit:
        scores = self.scores.copy()
        start = len(self.labelled)
        for place in range(start, len(state.labelled)):
            scores[:, state.answers[place]] += self.kernel.rows(state.labelled[place : place + 1])[0]
        return ParzenFit(self.settings, self.kernel, state.labelled, state.answers, scores)

    def what_if(self, rows: Ints) -> list[RankOne]:
        weight = self.kernel.rows(rows)
        n_classes = self.scores.shape[1]
        return [RankOne(self.scores, weight, np.tile(vote, (len(rows), 1))) for vote in np.eye(n_classes)]

    def step_sizes(self, rows: Ints) -> Floats:
        """For each of `rows` and each imagined class, the mean size of the `direction` of that future."""
        n_classes = self.scores.shape[1]
        return np.full((len(rows), n_classes), 1 / n_classes)

    def reach(self, state: State) -> Floats:
        """For every row, the mean size of the `weight` of its futures."""
        return density(state, self.kernel)

    def predict(self, features: Matrix, data: Any) -> Outputs:
        votes = np.eye(self.scores.shape[1])[self.answers]
        return Outputs(self.kernel.from_outside(features, self.labelled) @ votes)

    def detached(self) -> ParzenFit:
        places = np.arange(len(self.labelled))
        return ParzenFit(self.settings, self.kernel.only(self.labelled), places, self.answers, self.scores[:0])

    def neighbours(self, state: State) -> Neighbours:
        wanted = self.settings.neighbours
        if isinstance(wanted, str):
            wanted = state.n_rows if state.n_rows <= EXACT_ROWS else _NEIGHBOURS
        k = min(wanted, state.n_rows)
        if k * state.n_rows > _MOST_PAIRS:
            raise InputError(
                f"{k:,} neighbours for each of {state.n_rows:,} rows would not fit in memory. Set parzen's "
                f"neighbours = {_MOST_PAIRS // state.n_rows}, or use the preset 'auto'."
            )
        if k * state.n_rows > _SLOW_PAIRS:
            state.note(
                f"With {k:,} neighbours for each of {state.n_rows:,} rows, a question can take a second or more. For "
                f"less, set parzen's neighbours = {_SLOW_PAIRS // state.n_rows}, or use the preset 'auto'."
            )
        if k < state.n_rows:
            state.note(f"Approximate: the look-ahead keeps {k} neighbours a row (parzen's setting 'neighbours').")
        return state.shared((self.kernel, k), lambda: nearest(self.kernel, k))
