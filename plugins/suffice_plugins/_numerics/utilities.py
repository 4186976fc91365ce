"""What several utilities share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from suffice import Floats, Future, InputError, Ints, Loss, ProbabilityEstimator, State, View
from suffice.fits import offers
from suffice_plugins._numerics.rows import row_max

_Offer = TypeVar("_Offer")


def prediction(state: State, view: View, loss: Loss, estimator: ProbabilityEstimator) -> Floats:
    """The classifier's outputs in the form that the loss compares."""
    if loss.compares == "decisions":
        return np.eye(state.n_classes)[state.decisions(view)]
    return estimator.probabilities(view) if loss.compares == "probabilities" else view.scores


def error_weights(state: State) -> Floats:
    weights = state.costs.error_weights
    return np.ones(state.n_rows) if weights is None else weights.copy()


def unlabelled_weights(state: State) -> Floats:
    """What an error costs on each row, where one is still possible."""
    weights = error_weights(state)
    weights[state.labelled] = 0
    return weights


def without_candidate(values: Floats, future: Future) -> Floats:
    """Zero each future's value on its own candidate, in place."""
    values[np.arange(len(future.rows)), future.rows] = 0
    return values


def least_risk(state: State, probabilities: Floats) -> Floats:
    """The expected cost of each row's cheapest decision: 1 − max p without a cost matrix."""
    matrix = state.costs.matrix
    return np.asarray(1 - row_max(probabilities) if matrix is None else (probabilities @ matrix).min(axis=-1))


def needed(state: State, protocol: Callable[..., _Offer], what: str) -> _Offer:
    """The fit, for a utility that cannot do without what a Gaussian process offers."""
    if offers(fit := state.fit, protocol):
        return fit
    raise InputError(f"This utility needs {what}. Use it with the classifier 'gp'.")


def entropy(probabilities: Floats) -> Floats:
    return np.asarray(-(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=-1))


def batch_from(plan: Callable[[State, Ints, int], list[int]], state: State, candidates: Ints, n: int) -> list[int]:
    """The answers of a round come one by one, and the fit has not seen them. So one plan must serve the whole round."""
    if 1 < state.round_size >= n:
        size = min(state.round_size, len(state.unlabelled))
        planned = np.array(state.cached(plan, lambda: plan(state, state.unlabelled, size)))
        if len(left := planned[np.isin(planned, candidates)]) >= n:
            return [int(row) for row in left[:n]]
    return plan(state, candidates, n)
