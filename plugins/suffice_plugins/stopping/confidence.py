"""A confidence-based rule."""

import attrs
import numpy as np

from suffice import Ints, State, Verdict
from suffice_plugins._settings import count, number


@attrs.frozen
class Confidence:
    """Stop when the model is sure enough of the unlabelled rows, on average.

    Args:
        level: The mean of max p to reach.
        min_labels: Never stop with fewer labels than this, since a model of one class is always sure.
    """

    level: float = attrs.field(default=0.95, validator=number(0, 1))
    min_labels: int = attrs.field(default=10, validator=count(0))

    def check(self, state: State, chosen: Ints) -> Verdict:
        confidence = float(np.mean(state.probabilities()[state.unlabelled].max(axis=1)))
        stop = confidence >= self.level and len(state.labelled) >= self.min_labels
        figures = f"the model's mean confidence is {confidence:.1%}, and the goal {self.level:.1%}"
        return Verdict(stop, "confidence", f"{'You can stop' if stop else 'Go on'}: {figures}.", confidence, self.level)
