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
        return softmax(view.scores if self.sharpness == 1 else self.sharpness * view.scores)  # a copy can be huge


def softmax(scores: Floats) -> Floats:
    # numpy's max and sum are several times slower than this along a short last axis.
    weights: Floats = np.subtract(
        scores, np.take_along_axis(scores, scores.argmax(axis=-1)[..., None], -1), dtype=np.result_type(scores, 1.0)
    )
    np.exp(weights, out=weights)
    weights /= np.einsum("...c->...", weights)[..., None]
    return weights
