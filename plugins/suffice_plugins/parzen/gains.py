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
# In a denser pool more neighbours can flip a row, so without a limit the work would grow faster than the pool.
_MOST_EVALUATED = 30_000
_FINALISTS = 32
# A loop for one number of classes is quicker, but takes a second to compile. A small pool would not repay that.
_MOST_UNROLLED = 16
_SMALL_POOL = 1_000


def flip_gain(
    state: State, estimator: ProbabilityEstimator, loss: Loss, weights: Floats, chances: Floats, own: bool
) -> Floats | None:
    form = _kernel_form(state, estimator)
    matrix = state.costs.matrix
    # The compiled loops need the decisions to be those that minimise this very loss.
    if form is None or not hasattr(loss, "decided_by") or not loss.decided_by(matrix):
        return None
    from suffice_plugins.parzen import loops

    frequencies, graph, prior = form
    if matrix is None:
        unrolled = (0,) * state.n_classes if state.n_classes <= _MOST_UNROLLED and state.n_rows > _SMALL_POOL else ()

        def gain(weights: Floats) -> Floats:
            return _summed(loops.flip_gain, (frequencies,), graph, weights, chances, prior, own, unrolled)

        return gain(weights) if np.count_nonzero(weights) <= _MOST_EVALUATED else _screened(state, graph, gain, weights)
    if estimator != state.estimator:
        return None
    counts = frequencies + prior
    decisions = state.decisions(state.fit)
    now = counts @ matrix, counts.sum(axis=1), decisions, matrix
    return _summed(loops.flip_gain_with_matrix, now, graph, weights, chances, own)


def confidence_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins.parzen import loops

    frequencies, graph, prior = form
    return _summed(loops.confidence_gain, (frequencies,), graph, weights, chances, prior)


def purity_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins.parzen import loops

    frequencies, graph, prior = form
    totals = frequencies.sum(axis=1) + prior * state.n_classes
    probabilities = estimator.probabilities(state.fit)
    return _summed(loops.purity_gain, (probabilities, totals), graph, weights, chances)


def _kernel_form(state: State, estimator: ProbabilityEstimator) -> tuple[Floats, Neighbours, float] | None:
    prior = getattr(estimator, "symmetric_prior", None)
    fit = state.fit
    if prior is None or not offers(fit, WithNeighbours):
        return None
    return state.fit.scores, fit.neighbours(state), float(prior)


def _screened(state: State, graph: Neighbours, gain: Callable[[Floats], Floats], weights: Floats) -> Floats:
    """The gains on a fixed sample of the rows, and the whole gain of the best few, since luck has helped those."""
    from scipy import sparse

    def nearby() -> tuple[Neighbours, Any]:
        """A row for each candidate, with the rows that have it as a neighbour."""
        starts = np.arange(0, graph.rows.size + 1, graph.rows.shape[1])
        links = np.ones(graph.rows.size, dtype=bool), graph.rows.ravel(), starts
        return graph, sparse.csc_matrix(links, shape=(state.n_rows,) * 2).tocsr()

    state.note(f"Approximate: the look-ahead finds the best candidates on a sample of {_MOST_EVALUATED:,} rows.")
    # A row's chance grows with its weight, and the expected sum stays the same.
    luck = state.shared("luck", lambda: np.random.default_rng(0).random(state.n_rows))
    each = weights.sum() / _MOST_EVALUATED
    rough = gain(np.where(luck * each < weights, np.maximum(weights, each), 0.0))
    best = np.argpartition(rough, -_FINALISTS)[-_FINALISTS:]
    matters = np.zeros(state.n_rows, dtype=bool)
    matters[state.shared(("nearby", id(graph)), nearby)[1][best].indices] = True
    whole = gain(weights * matters)[best]
    rough *= min(
        1.0, whole.sum() / max(rough[best].sum(), np.finfo(float).tiny)
    )  # the next best had about as much luck
    rough[best] = whole
    return rough


def _summed(
    loop: Callable[..., Floats], now: tuple[Any, ...], graph: Neighbours, weights: Floats, *more: Any
) -> Floats:
    """The loop over every row that counts. A large pool is cut into fixed parts, so any number of cores agree."""
    evaluated = np.flatnonzero(weights)
    parts = np.array_split(evaluated, _PARTS) if len(weights) > EXACT_ROWS else [evaluated]
    gains = on_all_cores(
        lambda part: loop(part, *now, graph.rows, graph.similarity, weights, *more), parts, "Looking ahead"
    )
    return functools.reduce(np.add, gains)
