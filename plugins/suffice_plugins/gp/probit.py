"""Probabilities from a Gaussian process."""

from typing import cast

import attrs
import numpy as np

from suffice import Floats, InputError, State, View, normalised
from suffice.fits import WithVariance, offers


@attrs.frozen
class Probit:
    """The chance that a Gaussian output is positive (Freytag, Eq. 8), normalised over the classes."""

    def probabilities(self, view: View) -> Floats:
        from scipy.special import ndtr

        deviation = np.sqrt(np.maximum(cast("WithVariance", view).variance, 1e-12))
        return normalised(ndtr(view.scores / deviation[..., None]))

    def validate(self, state: State) -> None:
        if not offers(state.fit, WithVariance):
            raise InputError(
                "The estimator 'probit' needs a predictive variance, which this classifier lacks. "
                "Leave the estimator out, or use the classifier 'gp'."
            )
