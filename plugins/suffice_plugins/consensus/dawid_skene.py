"""Dawid and Skene (1979)."""

import attrs
import numpy as np
from scipy import sparse

from suffice import Beliefs, State, normalised
from suffice_plugins._numerics.votes import error_rates
from suffice_plugins._settings import count, number
from suffice_plugins.estimators.softmax import softmax

_USUAL_ERROR_RATE = 0.1
_LEAST = 1e-10
_SETTLED = 1e-6  # no probability moves further in a step


@attrs.frozen
class DawidSkene:
    """A confusion matrix for each voter, fitted by expectation maximisation from the majority vote.

    Args:
        smoothing: Each voter counts as having given so many more votes on each class, one in ten of them wrong.
            0 is the paper's method, which takes a voter who was never contradicted to be always right.
        steps: The most steps.
    """

    smoothing: float = attrs.field(default=0.1, validator=number())
    steps: int = attrs.field(default=100, validator=count())

    def combine(self, state: State) -> Beliefs:
        votes = state.votes
        n_classes = state.n_classes
        n_voters = len(state.votes.voters)
        rows, place = np.unique(votes.rows, return_inverse=True)
        cells = place, votes.who * n_classes + votes.answers
        given = sparse.csr_matrix((np.ones(len(place)), cells), shape=(len(rows), n_voters * n_classes))
        is_settled = state.settled[rows, None] >= 0
        known = np.eye(n_classes)[state.settled[rows]]
        usual = np.where(np.eye(n_classes), 1 - _USUAL_ERROR_RATE, _USUAL_ERROR_RATE / (n_classes - 1))

        posterior = np.where(is_settled, known, normalised(votes.counts(state.n_rows, n_classes)[rows]))
        for _ in range(self.steps):
            # By voter, the class that was said, and the true class.
            counts = (given.T @ posterior).reshape(n_voters, n_classes, n_classes) + self.smoothing * usual + _LEAST
            log_confusion = np.log(counts / counts.sum(axis=1, keepdims=True)).reshape(-1, n_classes)
            before = posterior
            log_prior = np.log(posterior.mean(axis=0) + _LEAST)
            posterior = np.where(is_settled, known, softmax(log_prior + given @ log_confusion))
            if np.abs(posterior - before).max() < _SETTLED:
                break

        probabilities = np.full((state.n_rows, n_classes), 1 / n_classes)
        probabilities[rows] = posterior
        return Beliefs(probabilities, error_rates(votes, probabilities, _USUAL_ERROR_RATE, self.smoothing))
