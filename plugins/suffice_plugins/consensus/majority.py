"""Majority vote."""

import attrs
import numpy as np

from suffice import Beliefs, State
from suffice_plugins._numerics.votes import error_rates
from suffice_plugins.estimators.softmax import softmax

# Until pairs of votes show otherwise, two votes agree so often, with the weight of so many pairs.
_USUAL_AGREEMENT = 0.85
_USUAL_WEIGHT = 5


@attrs.frozen
class Majority:
    """The class with the most votes. All voters count alike, and how often votes agree says how sure that is."""

    def combine(self, state: State) -> Beliefs:
        n_classes = max(2, len(state.classes))
        counts = state.votes.counts(state.n_rows, state.n_classes)
        sizes = counts.sum(axis=1)
        pairs = sizes @ (sizes - 1) / 2
        agreeing = (counts * (counts - 1)).sum() / 2
        agreement = (agreeing + _USUAL_WEIGHT * _USUAL_AGREEMENT) / (pairs + _USUAL_WEIGHT)
        # The accuracy at which independent voters agree that often. It stays above chance, so that the majority wins.
        skill = np.sqrt(np.clip((agreement * n_classes - 1) / (n_classes - 1), 1e-4, 1 - 1e-6))
        right = (1 + skill * (n_classes - 1)) / n_classes
        probabilities = softmax(counts * np.log(right / (1 - right) * (n_classes - 1)))
        settled = np.flatnonzero(state.settled >= 0)
        probabilities[settled] = np.eye(state.n_classes)[state.settled[settled]]
        return Beliefs(probabilities, error_rates(state.votes, probabilities, 1 - right))
