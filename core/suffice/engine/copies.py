"""Rows whose features are identical."""

import numpy as np
import pandas as pd

from suffice.engine.arrays import Floats, Ints, Matrix

# Until answers show otherwise, 1 copy in 100 is taken to differ, with the weight of 3 answers.
_PRIOR_DISAGREEMENT = 0.01
_PRIOR_WEIGHT = 3.0


def copy_groups(features: Matrix) -> Ints:
    """A number for each row, equal for identical rows and counting up from 0."""
    if isinstance(features, np.ndarray):
        # Adding zero makes -0.0 and 0.0 the same bits.
        keys = pd.util.hash_pandas_object(pd.DataFrame(features + 0.0), index=False).to_numpy()
    else:
        keys = np.empty(features.shape[0], dtype=object)
        for row, (start, end) in enumerate(zip(features.indptr[:-1], features.indptr[1:], strict=True)):
            keys[row] = features.indices[start:end].tobytes() + features.data[start:end].tobytes()
    return pd.factorize(keys)[0]


def shared_probabilities(model: Floats, groups: Ints, labelled: Ints, answers: Ints) -> Floats:
    """Let the answers on a row's copies speak for it, as far as copies have been seen to agree."""
    answered, slot_of_answer = np.unique(groups[labelled], return_inverse=True)
    counts = np.zeros((len(answered), model.shape[1]))
    np.add.at(counts, (slot_of_answer, answers), 1)
    sizes = counts.sum(axis=1)
    # In each group, the share of pairs that differ, counted once for every repeated answer.
    differing = ((sizes**2 - (counts**2).sum(axis=1)) / np.maximum(sizes, 1)).sum()
    disagreement = (differing + _PRIOR_WEIGHT * _PRIOR_DISAGREEMENT) / ((sizes - 1).sum() + _PRIOR_WEIGHT)
    by_chance = 1 - 1 / model.shape[1]
    noise = min(disagreement / by_chance, 0.9)
    pseudo_answers = noise / (1 - noise)

    slots = np.full(len(groups), -1)
    slots[answered] = np.arange(len(answered))
    rows = np.flatnonzero(slots[groups] >= 0)
    slot = slots[groups[rows]]
    fallback = (model[rows] + 1 / model.shape[1]) / 2
    shared = model.copy()
    shared[rows] = (counts[slot] + pseudo_answers * fallback) / (sizes[slot, None] + pseudo_answers)
    return shared
