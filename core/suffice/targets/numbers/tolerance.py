"""When a number counts as wrong."""

import attrs
import numpy as np

from suffice.base.arrays import Bools, Floats

_ROUNDING = 1 + 1e-9  # 0.3 is within 0.1 of 0.2
_KEPT_DIGITS = 2  # of a prediction, beyond the first of the tolerance


@attrs.frozen
class Tolerance:
    amount: float
    is_relative: bool

    def at(self, truths: Floats) -> Floats:
        return self.amount * (np.abs(truths) if self.is_relative else np.ones_like(truths))

    def differ(self, truths: Floats, labels: Floats) -> Bools:
        return np.asarray(~(np.abs(labels - truths) <= self.at(truths) * _ROUNDING))

    def right_for(self, labels: Floats) -> tuple[Floats, Floats]:
        """The lowest and the highest true value for which each label is right."""
        if not self.is_relative:
            return labels - self.amount, labels + self.amount
        ends = labels / (1 + self.amount), labels / (1 - self.amount)
        return np.minimum(*ends), np.maximum(*ends)

    def rounded(self, values: Floats) -> Floats:
        """Without the digits that are far finer than the tolerance."""
        places = _KEPT_DIGITS - np.floor(np.log10(np.maximum(np.nan_to_num(self.at(values)), 1e-100)))
        rounded = np.empty_like(values)
        for digits in range(int(places.min(initial=0)), int(places.max(initial=0)) + 1):
            rounded[places == digits] = values[places == digits].round(digits)
        return rounded
