"""Scales on which values are easier to model."""

import attrs
import numpy as np

from suffice import Floats

_BULK = 3.0  # within so many deviations of the median, the scale stays nearly linear
_FARTHEST = 30.0  # a prediction on a bent scale is cut off here, or bending it back could overflow


@attrs.frozen
class Scale:
    """Standardises values by their median and quantiles, after taking their logarithm or before bending their tails."""

    centre: float
    deviation: float
    is_logarithmic: bool = False
    is_bent: bool = False

    @staticmethod
    def plain(values: Floats) -> "Scale":
        return Scale(float(np.median(values)), deviation_of(values))

    @staticmethod
    def tamed(values: Floats) -> "Scale":
        """Logarithmic if that makes positive values more symmetric, as it does prices and sizes."""
        if values.min() > 0 and abs(_skew(logs := np.log(values))) < _skew(values):
            return Scale(float(np.median(logs)), deviation_of(logs), is_logarithmic=True)
        return attrs.evolve(Scale.plain(values), is_bent=True)

    def onto(self, values: Floats) -> Floats:
        standard = ((np.log(values) if self.is_logarithmic else values) - self.centre) / self.deviation
        return np.asarray(_BULK * np.arcsinh(standard / _BULK) if self.is_bent else standard)

    def back(self, scaled: Floats) -> tuple[Floats, Floats]:
        """The values, and how much each grows with a step on the scale."""
        if self.is_logarithmic:
            values = np.exp(self.centre + np.clip(self.deviation * scaled, -_FARTHEST, _FARTHEST))
            return values, self.deviation * values
        if not self.is_bent:
            return self.centre + self.deviation * scaled, np.full(len(scaled), self.deviation)
        angle = np.clip(scaled / _BULK, -_FARTHEST, _FARTHEST)
        return self.centre + self.deviation * _BULK * np.sinh(angle), self.deviation * np.cosh(angle)


def deviation_of(values: Floats) -> float:
    """The standard deviation of a normal distribution with the same 10% and 90% quantiles. It is never 0."""
    low, high = np.quantile(values, [0.1, 0.9])
    return float((high - low) / 2.56 or values.std() or abs(values[0]) * 1e-3 or 1e-9)


def _skew(values: Floats) -> float:
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    return float((high + low - 2 * middle) / ((high - low) or 1.0))
