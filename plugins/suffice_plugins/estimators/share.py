"""Answers that speak for a row's copies."""

import attrs
import numpy as np

from suffice import Floats, State
from suffice_plugins.estimators.own import Own

# Until answers show otherwise, 1 copy in 100 is taken to differ, with the weight of 3 answers.
_PRIOR_DISAGREEMENT = 0.01
_PRIOR_WEIGHT = 3.0
_MOST_NOISE = 0.9  # an answer on a copy always counts for something


@attrs.frozen
class Share(Own):
    """For `copies = "share"`: the answers on a row's copies speak for it, as far as copies have been seen to agree."""

    def refined(self, state: State, probabilities: Floats) -> Floats:
        groups, n_classes = state.copy_groups, state.n_classes
        answered, slot_of_answer = np.unique(groups[state.labelled], return_inverse=True)
        counts = np.zeros((len(answered), n_classes))
        np.add.at(counts, (slot_of_answer, state.answers), 1)
        sizes = counts.sum(axis=1)
        # In each group, the share of pairs that differ, counted once for every repeated answer.
        differing = ((sizes**2 - (counts**2).sum(axis=1)) / np.maximum(sizes, 1)).sum()
        disagreement = (differing + _PRIOR_WEIGHT * _PRIOR_DISAGREEMENT) / ((sizes - 1).sum() + _PRIOR_WEIGHT)
        noise = min(disagreement / (1 - 1 / n_classes), _MOST_NOISE)
        pseudo_answers = noise / (1 - noise)

        slots = np.full(len(groups), -1)
        slots[answered] = np.arange(len(answered))
        rows = np.flatnonzero(slots[groups] >= 0)
        slot, fallback = slots[groups[rows]], (probabilities[rows] + 1 / n_classes) / 2
        shared = probabilities.copy()
        believed = np.zeros_like(counts)
        np.add.at(believed, slot_of_answer, state.targets)
        shared[rows] = (believed[slot] + pseudo_answers * fallback) / (sizes[slot, None] + pseudo_answers)
        return shared
