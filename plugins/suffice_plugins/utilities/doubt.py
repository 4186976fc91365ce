"""Doubtful rows that differ from one another."""

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice import Floats, Ints, State, Utility, component
from suffice_plugins._numerics.distances import nearest_rows, squared_distances
from suffice_plugins._numerics.groups import is_copy_of
from suffice_plugins._numerics.islands import unexplored_islands
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import Space
from suffice_plugins._settings import count, number
from suffice_plugins.utilities.correction import risk_by_group
from suffice_plugins.utilities.coverage import Coverage

_LONGEST_SHORTLIST = 2_000
_COMPANY = 3_000
_DENSITY_POWER = 0.3


@attrs.frozen
class Doubt:
    """The rows most likely to be wrong, preferring those among other doubtful rows, and no two alike.

    A cluster that stands apart and has no answer yet comes first, since it may hold an unseen class.

    Args:
        warm_up: Picks the first rows, while the model knows too little to have useful doubts.
        warm_up_labels: How many labels the warm-up lasts.
        diversity: From 0 to 1: how much of its score a row loses when its twin has just been chosen.
    """

    warm_up: Utility = component("utility", Coverage())
    warm_up_labels: int = attrs.field(default=20, validator=count(0))
    diversity: float = attrs.field(default=0.8, validator=number(0, 1))

    def scores(self, state: State, candidates: Ints) -> Floats:
        if len(state.labelled) < max(1, min(self.warm_up_labels, state.n_rows // 10)):
            return state.scores(self.warm_up, candidates)
        return state.cached(id(self), lambda: self._all_scores(state))[candidates]

    def _all_scores(self, state: State) -> Floats:
        # The loop weights a ranking by each row's prices, so the batch is planned with them too.
        costs = state.costs
        prices = (1.0 if costs.error_weights is None else costs.error_weights) / (
            1.0 if costs.label_weights is None else costs.label_weights
        )
        risk = risk_by_group(state)
        scores = risk * prices
        doubtful = _largest(scores, state.unlabelled, _COMPANY)
        shortlist = doubtful[: min(5 * state.round_size + 100, _LONGEST_SHORTLIST)]
        planned = self._planned(state, shortlist, doubtful, scores[shortlist], risk[doubtful])
        # The rest of the pool follows the shortlist, in order of risk.
        scores *= planned.min() / max(scores[shortlist].min(), 1e-300)
        scores[shortlist] = planned
        if (idle := _idle_repeats(state, risk * prices)).any():
            others = scores[state.unlabelled[~idle[state.unlabelled]]]
            scores[idle] *= 0.5 * min(1.0, others.min(initial=np.inf) / max(scores[idle].max(), 1e-300))
        islands, top = unexplored_islands(state), max(planned.max(), 1e-9) * np.max(prices) / np.min(prices)
        for place, island in enumerate(islands):
            scores[island.centre] = top * (2 + len(islands) - place)
        return np.asarray(scores / prices)

    def _planned(self, state: State, shortlist: Ints, doubtful: Ints, scores: Floats, risks: Floats) -> Floats:
        """Each row's score at the moment when a greedy batch would take it."""
        points = Space.of(state, "tamed").points
        # Nearness is relative to how far each row is from an answer: that is the scale on which doubt varies.
        labelled = points[state.labelled[evenly(len(state.labelled), 10_000)]]
        reach = nearest_rows(points[shortlist], labelled, 1)[1] + np.float32(1e-6)
        squared = squared_distances(points[shortlist], points[doubtful])
        company = np.exp(-np.minimum(2 * squared / reach, 40)) @ risks
        likeness = np.exp(-np.minimum(squared[:, : len(shortlist)] / np.sqrt(reach * reach.T), 40))
        scores, planned = scores * (0.3 + company) ** _DENSITY_POWER, np.empty(len(shortlist))
        for _ in shortlist:
            best = scores.argmax()
            planned[best] = scores[best]
            scores *= 1 - self.diversity * (1 - 1e-6) * likeness[best]
            scores[best] = -1
        return planned


def _idle_repeats(state: State, worth: Floats) -> NDArray[np.bool_]:
    """Copies of labelled rows that would not repay an answer. They come last: any other row teaches more."""
    repeats = is_copy_of(state, state.labelled) & (state.labels < 0)
    # An experiment must run anew for each price if the prices are read, so they are read only where they matter.
    if not repeats.any() or state.costs.label is None or state.costs.error is None:
        return np.zeros_like(repeats)
    return repeats & (worth * state.costs.error < state.costs.label)


def _largest(scores: Floats, rows: Ints, most: int) -> Ints:
    if len(rows) > most:
        rows = np.sort(rows[np.argpartition(scores[rows], -most)[-most:]])
    return rows[np.argsort(-scores[rows], kind="stable")]
