"""Probabilities from log-scores."""

import attrs
import numpy as np

from suffice import Floats, View
from suffice_plugins._settings import number


@attrs.frozen
class Softmax:
    """Scores as log-probabilities, up to a constant for each row.

    Args:
        sharpness: Multiplies the scores first.
    """

    sharpness: float = attrs.field(default=1.0, validator=number(above=True))

    def probabilities(self, view: View) -> Floats:
        return softmax(self.sharpness * view.scores)


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
