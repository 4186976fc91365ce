"""Strategies on the change of a Gaussian process's weights α."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, State
from suffice.fits import WithPosterior
from suffice_plugins._numerics.kernel import density
from suffice_plugins._numerics.rows import blocks
from suffice_plugins._numerics.utilities import needed
from suffice_plugins.gp.emoc import expected_step


@attrs.frozen
class GpImpact:
    """The expected size of the model's change, E‖Δα‖₁ (Freytag et al., 2013)."""

    preset: ClassVar[str] = "emoc"

    def scores(self, state: State, candidates: Ints) -> Floats:
        """By Eq. 7, Δα is a step times [(K + noise·I)⁻¹ k; −1]."""
        fit = _process(state)
        importance = self.importance(state)
        on_labelled = [
            np.abs(fit.posterior.weights(candidates[block])) @ importance[state.labelled]
            for block in blocks(len(candidates), len(state.labelled))
        ]
        size = np.concatenate(on_labelled) + importance[candidates]
        return np.asarray(expected_step(fit, candidates, state.probabilities()) * size)

    def importance(self, state: State) -> Floats:
        """How much a change in each row's weight counts."""
        return np.ones(state.n_rows)

    def validate(self, state: State) -> None:
        _process(state)


@attrs.frozen
class EmocFast(GpImpact):
    """An upper bound on `emoc`: each weight's change counts by its row's density (Freytag, Eq. 11)."""

    def importance(self, state: State) -> Floats:
        return density(state, _process(state).kernel)


def _process(state: State) -> WithPosterior:
    return needed(state, WithPosterior, "the weights of a Gaussian process")
