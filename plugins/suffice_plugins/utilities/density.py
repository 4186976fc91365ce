"""Density weighting."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, State, Utility, component
from suffice.fits import WithKernel, offers
from suffice_plugins._numerics.kernel import RbfKernel, density
from suffice_plugins.utilities.lc import LeastConfidence


@attrs.frozen
class Density:
    """Another utility, weighted towards dense regions (Freytag, Eq. 16; over `gp_impact` it is Eq. 15).

    The density uses the classifier's kernel if it has one. A negative score is one that is minimised in size,
    so it is weighted by 1 − density; otherwise outliers would win.

    Args:
        utility: The utility to weight.
    """

    utility: Utility = component("utility", LeastConfidence())
    preset: ClassVar[str] = "emoc"

    def scores(self, state: State, candidates: Ints) -> Floats:
        kernel = fit.kernel if offers(fit := state.fit, WithKernel) else RbfKernel.of(state, "variance")
        weights = density(state, kernel)[candidates]
        scores = state.scores(self.utility, candidates)
        return scores * np.where(scores >= 0, weights, 1 - weights)
