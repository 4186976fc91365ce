"""Chooses the compiled form of a look-ahead, where the fit and the estimator allow one.

Each function gives the gain of every row, or None if only the general look-ahead applies.
"""

from typing import Any

from suffice import Floats, Loss, ProbabilityEstimator, State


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
        return parzen_loops.flip_gain(frequencies, graph.rows, graph.similarity, weights, chances, prior, own)
    if estimator != state.estimator:
        return None
    counts, decisions = frequencies + prior, state.decisions(state.fit)
    return parzen_loops.flip_gain_with_matrix(
        counts @ matrix,
        counts.sum(axis=1),
        decisions,
        matrix,
        graph.rows,
        graph.similarity,
        weights,
        chances,
        own,
    )


def confidence_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins._numerics import parzen_loops

    frequencies, graph, prior = form
    return parzen_loops.confidence_gain(frequencies, graph.rows, graph.similarity, weights, chances, prior)


def purity_gain(state: State, estimator: ProbabilityEstimator, weights: Floats, chances: Floats) -> Floats | None:
    if (form := _kernel_form(state, estimator)) is None or state.costs.matrix is not None:
        return None
    from suffice_plugins._numerics import parzen_loops

    frequencies, graph, prior = form
    totals = frequencies.sum(axis=1) + prior * state.n_classes
    probabilities = estimator.probabilities(state.fit)
    return parzen_loops.purity_gain(probabilities, totals, graph.rows, graph.similarity, weights, chances)


def _kernel_form(state: State, estimator: ProbabilityEstimator) -> tuple[Floats, Any, float] | None:
    prior, fit = getattr(estimator, "symmetric_prior", None), state.fit
    if prior is None or not hasattr(fit, "neighbours"):
        return None
    return fit.scores, fit.neighbours(state), float(prior)
