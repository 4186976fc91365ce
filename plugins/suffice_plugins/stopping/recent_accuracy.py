"""An accuracy-based rule."""

import attrs

from suffice import Ints, State, Verdict
from suffice_plugins._settings import count, number
from suffice_plugins.stopping.few_corrections import harm_corrected


@attrs.frozen
class RecentAccuracy:
    """Stop when the model predicted the latest answers well, each before it came.

    Args:
        accuracy: The share to get right.
        window: Of how many answers.
    """

    accuracy: float = attrs.field(default=0.9, validator=number(0, 1))
    window: int = attrs.field(default=20, validator=count())

    def check(self, state: State, chosen: Ints) -> Verdict:
        if state.questions < self.window:
            return Verdict(False, "recent_accuracy", f"Go on: the advice needs {self.window} answers.")
        right = int((harm_corrected(state, self.window) == 0).sum())
        stop = right / self.window >= self.accuracy
        message = f"{'You can stop' if stop else 'Go on'}: the model foresaw {right} of the last {self.window} answers."
        return Verdict(stop, "recent_accuracy", message, right / self.window, self.accuracy)
