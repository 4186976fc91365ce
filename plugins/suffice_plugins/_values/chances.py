"""The chance of an event, from a sign of it and the few cases in which the outcome is known."""

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import special

from suffice import Floats

_KNOTS = np.linspace(-10, 10, 81)
_SLOPES = np.array([0.0, 0.3, 0.6, 1.0, 1.5, 2.2])
_OFFSETS = np.linspace(-4, 4, 41)  # in units of the doubt about the intercept


@attrs.frozen(eq=False)
class Curve:
    """The mean of logistic curves, each weighted by how well it fits. So a few cases never make it 0 or 1."""

    chances: Floats

    @staticmethod
    def fitted(
        signs: Floats, happened: NDArray[np.bool_], intercept: float, doubt: float, slope_prior: Floats
    ) -> "Curve":
        """Signs are log odds. `slope_prior` is for slopes of 0, 0.3, 0.6, 1, 1.5 and 2.2."""
        odds = _SLOPES[:, None, None] * _KNOTS + (intercept + doubt * _OFFSETS)[:, None]
        knots = np.rint(np.interp(signs, _KNOTS, np.arange(len(_KNOTS)))).astype(np.intp)
        evidence = np.log(slope_prior)[:, None] - _OFFSETS**2 / 2
        evidence += special.log_expit(odds) @ np.bincount(knots[happened], minlength=len(_KNOTS))
        evidence += special.log_expit(-odds) @ np.bincount(knots[~happened], minlength=len(_KNOTS))
        return Curve(np.tensordot(special.softmax(evidence), special.expit(odds)))

    def __call__(self, signs: Floats) -> Floats:
        return np.asarray(np.interp(signs, _KNOTS, self.chances))
