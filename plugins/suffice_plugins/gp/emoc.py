"""Expected model output change."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import (
    Floats,
    Future,
    InputError,
    Ints,
    Loss,
    NumberState,
    ProbabilityEstimator,
    RankOne,
    State,
    component,
    look_ahead,
)
from suffice.fits import Factorising, WithCovariance, WithPosterior, offers
from suffice_plugins._numerics.rows import blocks, evenly
from suffice_plugins._numerics.utilities import needed, prediction
from suffice_plugins.losses.outputs import Absolute, Squared

_MOST_COVARIANCES = 50_000_000  # for one question; all pairs of 7,000 rows


@attrs.frozen
class Emoc:
    """How far an answer is expected to move the outputs, averaged over all rows (Freytag, Eq. 5).

    Args:
        estimator: Gives p(y|c). The loop's own by default, which for `gp` is Eq. 8.
        loss: Compares the old outputs with the new.
    """

    estimator: ProbabilityEstimator | None = component("estimator")
    loss: Loss = component("loss", Absolute())
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")
    preset: ClassVar[str] = "emoc"

    def validate(self, state: State) -> None:
        if isinstance(state, NumberState):
            needed(state, WithCovariance, "a posterior covariance")

    def scores(self, state: State, candidates: Ints) -> Floats:
        if isinstance(state, NumberState):
            return for_regression(state, self.loss)[candidates]
        estimator = self.estimator or state.estimator
        chances = state.probabilities(estimator)
        factorises = self.loss == Absolute()
        if factorises and offers(fit := state.fit, Factorising):
            return fit.reach(state)[candidates] * expected_step(fit, candidates, chances)
        old = prediction(state, state.fit, self.loss, estimator)

        def change(future: Future) -> Floats:
            view = future.view
            if factorises and isinstance(view, RankOne):
                return np.asarray(np.abs(view.weight).mean(axis=1) * np.abs(view.direction).mean(axis=1))
            return np.asarray(self.loss(old, prediction(state, view, self.loss, estimator)).mean(axis=1))

        return look_ahead(state, candidates, change, chances)


def for_regression(state: State, loss: Loss) -> Floats:
    """An answer moves row e by cov(e, c) · z / √(var(c) + noise), where z is standard normal (Käding et al., 2018)."""
    if loss not in (Absolute(), Squared()):
        raise InputError("For numbers, emoc has a closed form only with the loss 'absolute' or 'squared'. Choose one.")
    fit = needed(state, WithCovariance, "a posterior covariance")
    power = 1 if loss == Absolute() else 2
    probes = evenly(state.n_rows, _MOST_COVARIANCES // state.n_rows)
    if len(probes) < state.n_rows:
        state.note(f"Approximate: {len(probes):,} rows stand for the pool in emoc's mean.")
    parts = (np.abs(fit.covariance(probes[block])) ** power for block in blocks(len(probes), state.n_rows))
    moment_of_z = np.sqrt(2 / np.pi) if power == 1 else 1.0
    mean = sum(part.sum(axis=0) for part in parts) / len(probes)
    return np.asarray(moment_of_z * mean / (fit.variance + fit.noise) ** (power / 2))


def expected_step(fit: Factorising | WithPosterior, candidates: Ints, chances: Floats) -> Floats:
    """The expected size of the rank-one direction. For the GP it is E|y − f(c)| / (var(c) + noise)."""
    return np.asarray(np.einsum("ij,ij->i", chances[candidates], fit.step_sizes(candidates)))
