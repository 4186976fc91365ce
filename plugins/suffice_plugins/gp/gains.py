"""Chooses the compiled form of a look-ahead on a Gaussian process, where there is one."""

from collections.abc import Callable
from typing import cast

import numpy as np

from suffice import Floats, Ints, Loss, ProbabilityEstimator, State, progress
from suffice.fits import LookingAhead, WithPosterior, offers
from suffice_plugins._numerics.rows import blocks
from suffice_plugins.gp.probit import Probit

# Past this many pairs of rows the general look-ahead takes over, and says that it cannot finish.
_MOST_PAIRS = 1_000_000_000


def flip_gain(
    state: State,
    candidates: Ints,
    estimator: ProbabilityEstimator,
    loss: Loss,
    weights: Floats,
    chances: Floats,
    own: bool,
) -> Floats | None:
    """xpal's gain under zero-one loss. Only a decision that flips counts, so the other rows are left out."""
    if not _applies(state, candidates, estimator) or not hasattr(loss, "decided_by") or not loss.decided_by(None):
        return None
    from suffice_plugins.gp import loops

    fit = cast("WithPosterior", state.fit)
    now = state.fit.scores, state.decisions(state.fit), fit.variance, fit.posterior.noise
    return _by_block(state, candidates, lambda rows, links: loops.flip_gain(rows, links, *now, weights, chances, own))


def risk_after(
    state: State, candidates: Ints, estimator: ProbabilityEstimator, weights: Floats, chances: Floats
) -> Floats | None:
    if not _applies(state, candidates, estimator) or state.n_classes != 2:
        return None
    from suffice_plugins.gp import loops

    fit = cast("WithPosterior", state.fit)
    now = np.ascontiguousarray(state.fit.scores[:, 1]), fit.variance, fit.posterior.noise
    return _by_block(state, candidates, lambda rows, links: loops.risk_after(rows, links, *now, weights, chances))


def _applies(state: State, candidates: Ints, estimator: ProbabilityEstimator) -> bool:
    is_gp = offers(state.fit, WithPosterior) and offers(state.fit, LookingAhead) and estimator == Probit()
    return is_gp and state.costs.matrix is None and len(candidates) * state.n_rows <= _MOST_PAIRS


def _by_block(state: State, candidates: Ints, gain: Callable[[Ints, Floats], Floats]) -> Floats:
    """`gain` takes some of the candidates, and their covariance with every row."""
    fit = cast("WithPosterior", state.fit)
    parts = [candidates[block] for block in blocks(len(candidates), state.n_rows)]
    return np.concatenate([gain(rows, fit.covariance(rows)) for rows in progress(parts, "Looking ahead")])
