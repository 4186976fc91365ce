"""Probabilities from a Gaussian process."""

from typing import Any, cast

import attrs
import numpy as np

from suffice import Floats, InputError, State, View, normalised


@attrs.frozen
class Probit:
    """The chance that a Gaussian output is positive (Freytag, Eq. 8), normalised over the classes."""

    def probabilities(self, view: View) -> Floats:
        from scipy.special import ndtr

        deviation = np.sqrt(np.maximum(cast("Any", view).variance, 1e-12))
        return normalised(ndtr(view.scores / deviation[..., None]))

    def validate(self, state: State) -> None:
        if getattr(state.fit, "variance", None) is None:
            raise InputError(
                "The estimator 'probit' needs a predictive variance, which this classifier lacks. "
                "Leave the estimator out, or use the classifier 'gp'."
            )
