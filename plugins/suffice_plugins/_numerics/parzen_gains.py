"""Chooses the compiled form of a look-ahead, where the fit and the estimator allow one.

Each function gives the gain of every row, or None if only the general look-ahead applies.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from suffice import Floats, Loss, ProbabilityEstimator, State
from suffice.fits import Neighbours, WithNeighbours, offers
from suffice_plugins._numerics.kernel import EXACT_ROWS
from suffice_plugins._numerics.parallel import on_all_cores

_PARTS = 8


def flip_gain(
    state: State, estimator: ProbabilityEstimator, loss: Loss, weights: Floats, chances: Floats, own: bool
) -> Floats | None:
    form, matrix = _kernel_form(state, estimator), state.costs.matrix
    # The compiled loops need the decisions to be those that minimise this very loss.
    if form is None or not hasattr(loss, "decided_by") or not loss.decided_by(matrix):
        return None
    from suffice_plugins._numerics import parzen_loops

    frequencies, graph, prior = form
    if matrix is None:
        return _summed(parzen_loops.flip_gain, (frequencies,), graph, weights, chances, prior, own)
    if estimator != state.estimator:
        return None
    counts, decisions = frequencies + prior, state.decisions(state.fit)
    now = counts @ matrix, counts.sum(axis=1), decisions, matrix
    return _summed(parzen_loops.flip_gain_with_matrix, now, graph, weights, chances, own)


def confidence_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins._numerics import parzen_loops

    frequencies, graph, prior = form
    return _summed(parzen_loops.confidence_gain, (frequencies,), graph, weights, chances, prior)


def purity_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins._numerics import parzen_loops

    frequencies, graph, prior = form
    totals = frequencies.sum(axis=1) + prior * state.n_classes
    probabilities = estimator.probabilities(state.fit)
    return _summed(parzen_loops.purity_gain, (probabilities, totals), graph, weights, chances)


def _kernel_form(state: State, estimator: ProbabilityEstimator) -> tuple[Floats, Neighbours, float] | None:
    prior, fit = getattr(estimator, "symmetric_prior", None), state.fit
    if prior is None or not offers(fit, WithNeighbours):
        return None
    return state.fit.scores, fit.neighbours(state), float(prior)


def _summed(
    loop: Callable[..., Floats], now: tuple[Any, ...], graph: Neighbours, weights: Floats, *more: Any
) -> Floats:
    """The loop over every row that counts. A large pool is cut into fixed parts, so any number of cores agree."""
    evaluated = np.flatnonzero(weights)
    parts = np.array_split(evaluated, _PARTS if len(weights) > EXACT_ROWS else 1)
    gains = on_all_cores(
        lambda part: loop(part, *now, graph.rows, graph.similarity, weights, *more), parts, "Looking ahead"
    )
    return functools.reduce(np.add, gains)
