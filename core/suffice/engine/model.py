"""Calls the classifier and the estimator for a state, and checks what they return."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from suffice.base.arrays import Floats, Ints, decide, normalised, read_only, row_max
from suffice.engine.pool import Pool
from suffice.engine.protocols import Fit, ProbabilityEstimator, View
from suffice.fits import Extending, WithErrorSpread, offers

if TYPE_CHECKING:
    from suffice.engine.state import State


@attrs.frozen
class ScoresAsProbabilities:
    def probabilities(self, view: View) -> Floats:
        return normalised(np.maximum(view.scores, 0))


def fitted(pool: Pool, state: State, earlier_fits: list[Fit]) -> Fit:
    """`earlier_fits` are those to the first of the state's labels, the latest first."""
    setup, classifier = pool.setup, state.classifier
    shortcut = next((fit.extended for fit in earlier_fits if offers(fit, Extending)), None)
    fit = setup.call(classifier, shortcut or classifier.fit, state)
    setup.checked(classifier, setup.call(classifier, getattr, fit, "scores"), (state.n_rows, state.n_classes))
    return fit


def opinion(pool: Pool, state: State, estimator: ProbabilityEstimator) -> Floats:
    setup = pool.setup
    return setup.checked(
        estimator, setup.call(estimator, estimator.probabilities, state.fit), (state.n_rows, state.n_classes)
    )


def probabilities(pool: Pool, state: State, estimator: ProbabilityEstimator, is_own: bool) -> Floats:
    """`is_own` says that the classifier is the loop's own."""
    setup, beliefs = pool.setup, state.beliefs if estimator is state.estimator else None
    found = opinion(pool, state, estimator) if beliefs is None else beliefs.probabilities
    if pool.shares_answers and is_own:
        found = setup.checked(setup.copies, setup.call(setup.copies, setup.copies.refined, state, found), found.shape)
        if beliefs is not None:
            found = found.copy()
            found[state.labelled] = beliefs.probabilities[state.labelled]
    return read_only(found)


def error_factors(pool: Pool, state: State, is_own: bool) -> Floats | None:
    factors, copies = state.beliefs.error_factors if state.beliefs else None, pool.setup.copies
    if factors is None and offers(fit := state.fit, WithErrorSpread):
        factors = fit.error_factors
    if factors is None or not (pool.shares_answers and is_own and hasattr(copies, "error_factors")):
        return factors
    return pool.setup.checked(copies, pool.setup.call(copies, copies.error_factors, state, factors), factors.shape)


def decisions(pool: Pool, state: State) -> Ints:
    if state.costs.matrix is not None:
        merit = -state.probabilities() @ state.costs.matrix
    else:
        merit = state.probabilities() if pool.shares_answers or state.beliefs else state.fit.scores
    return read_only(decide(merit[:, : max(1, len(state.classes))]))


def least_risks(probabilities: Floats, matrix: Floats | None) -> Floats:
    return np.asarray(1 - row_max(probabilities) if matrix is None else (probabilities @ matrix).min(axis=-1))
