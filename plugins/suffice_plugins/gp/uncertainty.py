"""Strategies that read a Gaussian process's variance (Kapoor et al., 2010)."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Ints, State
from suffice.fits import WithPosterior, WithVariance, offers
from suffice_plugins._numerics.utilities import needed


@attrs.frozen
class GpVar:
    """The predictive variance: the rows furthest from any answer."""

    preset: ClassVar[str] = "emoc"
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")

    def scores(self, state: State, candidates: Ints) -> Floats:
        return needed(state, WithVariance, "a predictive variance").variance[candidates]

    def validate(self, state: State) -> None:
        self.scores(state, state.unlabelled[:1])


@attrs.frozen
class GpUnc(GpVar):
    """−|f| / √(var + noise). With more classes, |f| is half the gap between the two best outputs."""

    targets: ClassVar[tuple[str, ...]] = ("classes",)

    def scores(self, state: State, candidates: Ints) -> Floats:
        second, best = np.partition(state.fit.scores[candidates], -2, axis=1)[:, -2:].T
        spread = super().scores(state, candidates) + (
            fit.posterior.noise if offers(fit := state.fit, WithPosterior) else 0.0
        )
        return np.asarray(-(best - second) / 2 / np.sqrt(np.maximum(spread, 1e-300)))
