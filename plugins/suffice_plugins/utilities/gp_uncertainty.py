"""Strategies that read a Gaussian process's variance (Kapoor et al., 2010)."""

from typing import Any, ClassVar, cast

import attrs
import numpy as np

from suffice import Floats, InputError, Ints, State


@attrs.frozen
class GpVar:
    """The predictive variance: the rows furthest from any answer."""

    preset: ClassVar[str] = "emoc"

    def scores(self, state: State, candidates: Ints) -> Floats:
        return np.asarray(cast("Any", state.fit).variance[candidates])

    def validate(self, state: State) -> None:
        if getattr(state.fit, "variance", None) is None:
            raise InputError("This utility needs a predictive variance. Use it with the classifier 'gp'.")


@attrs.frozen
class GpUnc(GpVar):
    """−|f| / √(var + noise). With more classes, |f| is half the gap between the two best outputs."""

    def scores(self, state: State, candidates: Ints) -> Floats:
        second, best = np.partition(state.fit.scores[candidates], -2, axis=1)[:, -2:].T
        spread = super().scores(state, candidates) + getattr(state.fit, "noise", 0.0)
        return np.asarray(-(best - second) / 2 / np.sqrt(np.maximum(spread, 1e-300)))
