"""Exact zeros. Under a relative tolerance only 0 is right for them, so they are a kind of their own."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import special

from suffice import Floats, Matrix, NumberState
from suffice_plugins.auto.numbers.chances import Curve

_SUREST = 0.98  # a model's vote for or against zero, before the trials have borne it out
_SLOPE_PRIOR = np.array([0.03, 0.07, 0.15, 0.35, 0.25, 0.15])
_DOUBT = 1.0  # about the log odds where the model is undecided


def are_zeros(state: NumberState) -> NDArray[np.bool_]:
    """For each of `state.values`, whether it leaves no tolerance at all."""
    return np.asarray(state.tolerance(state.values) == 0)


def without_zeros(state: NumberState) -> NumberState:
    is_zero = are_zeros(state)
    if is_zero.all() or not is_zero.any():
        return state
    return state.imagine_values(state.labelled[~is_zero], state.values[~is_zero])


@attrs.frozen(eq=False)
class Hurdle:
    """A fit or its outputs in two parts: how far a row looks like a zero, and its value if it is none."""

    zero: Any
    rest: Any

    @property
    def scores(self) -> Floats:
        return np.where(self.zero.scores > 0.5, 0.0, self.rest.scores)

    @property
    def variance(self) -> Floats:
        return np.asarray(self.rest.variance)

    @property
    def learnable_share(self) -> float | None:
        return getattr(self.rest, "learnable_share", None)

    def predict(self, features: Matrix, data: Any) -> "Hurdle":
        return Hurdle(self.zero.predict(features, data), self.rest.predict(features, data))

    def detached(self) -> "Hurdle":
        return Hurdle(self.zero.detached(), self.rest.detached())


@attrs.frozen(eq=False)
class Zeros:
    """The chance of an exact 0, for lines of a predicted value, its deviation and a vote for zero, which may be NaN."""

    typical: float
    curve: Curve

    @staticmethod
    def fitted(state: NumberState, lines: Floats, were_zero: NDArray[np.bool_]) -> "Zeros":
        others = np.abs(state.values[state.values != 0])
        typical = float(np.median(others)) if len(others) else np.inf
        return Zeros(typical, Curve.fitted(_signs(lines, typical), were_zero, 0.0, _DOUBT, _SLOPE_PRIOR))

    def chances(self, lines: Floats) -> Floats:
        return self.curve(_signs(lines, self.typical))


def _signs(lines: Floats, typical: float) -> Floats:
    """Where the model has no vote on it, a value near zero is the sign."""
    votes = np.where(np.isnan(lines[:, 2]), 1 - np.abs(lines[:, 0]) / typical, lines[:, 2])
    return np.asarray(special.logit(np.clip(votes, 1 - _SUREST, _SUREST)))
