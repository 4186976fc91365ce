"""A probability estimator for suffice."""

import attrs
import numpy as np

import suffice


@attrs.frozen
class Example:
    """The classifier's scores as shares, mixed with a little of the uniform distribution."""

    doubt: float = 0.02

    def probabilities(self, view: suffice.View) -> suffice.Floats:
        shares = suffice.normalised(np.maximum(view.scores, 0))  # along the last axis, so futures work too
        return np.asarray((1 - self.doubt) * shares + self.doubt / shares.shape[-1])


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, estimators={"example": Example})
