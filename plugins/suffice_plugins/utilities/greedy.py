"""Greedy sampling for regression."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, NumberState
from suffice_plugins._numerics.distances import squared_distances
from suffice_plugins._numerics.rows import blocks


@attrs.frozen
class Greedy:
    """The least product of a row's distances to an answer in the features and in the value (iGS; Wu et al., 2019).

    Args:
        values: Without the values, it is the distance in the features alone (GSx).
    """

    values: bool = True
    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def scores(self, state: NumberState, candidates: Ints) -> Floats:
        if not len(state.labelled):
            return state.rng("greedy").random(state.n_rows)[candidates]
        scores = np.empty(len(candidates))
        uses_values = self.values and len(np.unique(state.values)) > 1
        for block in blocks(len(candidates), len(state.labelled)):
            rows = candidates[block]
            distances = np.sqrt(squared_distances(state.features[rows], state.features[state.labelled]))
            scores[block] = (distances * (np.abs(state.fit.scores[rows] - state.values) if uses_values else 1)).min(
                axis=1
            )
        return scores
