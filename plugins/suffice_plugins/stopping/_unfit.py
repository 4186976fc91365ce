"""Notes for where the cost rule is a poor guide on a Gaussian process.

Its doubts shrink with the density of the answers, however much the classes overlap. And `emoc` selects rows that
move the model, so their gain says little about the doubtful rows that it passes over.
"""

import numpy as np

from suffice import State
from suffice_plugins.classifiers.gp import GaussianProcess
from suffice_plugins.utilities._common import error_weights, least_risk

# The errors that are passed over grow with the pool, and could be most of the bill in replays of this size.
_LARGE_POOL = 5_000
# The classes overlap if the model overrules so many of its own answers. On clean pools it overruled up to 7.
_OVERRULED_ANSWERS = 10
# A stop is early if it overlooks this share of the expected bill, which is too much to put down to chance.
_MISSED_SHARE = 0.2
# A saving worth fewer answers than this is not worth a warning.
_MISSED_ANSWERS = 50
_ADVICE = "It can cost more than labelling everything. For the least total cost, use the preset 'auto'."


def note_large_pool(state: State) -> None:
    if isinstance(state.classifier, GaussianProcess) and state.classes and state.n_rows > _LARGE_POOL:
        state.note(
            f"The cost rule on a Gaussian process, as in the preset 'emoc', is unfit for a pool of over "
            f"{_LARGE_POOL:,} rows: it tends to stop too early and to underestimate the errors. {_ADVICE}"
        )


def note_early_stop(state: State, label_cost: float, error_cost: float) -> None:
    if not isinstance(state.classifier, GaussianProcess) or not state.classes:
        return
    overruled = int(np.count_nonzero(state.decisions()[state.labelled] != state.answers))
    if overruled < _OVERRULED_ANSWERS:
        return
    rest, weights = state.unlabelled, state.costs.label_weights
    prices = label_cost * (np.ones(state.n_rows) if weights is None else weights)
    harm = error_cost * least_risk(state, state.probabilities()[rest]) * error_weights(state)[rest]
    missed, bill = np.maximum(harm - prices[rest], 0).sum(), prices[state.labelled].sum() + harm.sum()
    # In replays, about as many errors were left as answers were overruled, however sure the model was.
    unforeseen = error_cost * min(overruled, len(rest)) - harm.sum()
    if max(missed, unforeseen) > max(_MISSED_SHARE * bill, _MISSED_ANSWERS * label_cost):
        state.note(
            "The cost rule on a Gaussian process, as in the preset 'emoc', is unfit for this pool: the classes "
            f"overlap, so it tends to stop too early and to underestimate the errors. {_ADVICE}"
        )
