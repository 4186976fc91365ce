"""What is believed of numbers."""

from collections.abc import Callable

import attrs
import numpy as np
from scipy import special

from suffice.base.arrays import Floats, Ints

_LEAST_SPREAD = 1e-150


@attrs.frozen(eq=False)
class Forecast:
    """A Student t distribution of the true value, for each of some rows.

    Attributes:
        values: Its centre.
        spreads: Its scale, which is 0 for a value that is certain.
        freedom: Its degrees of freedom. The fewer, the likelier is a value that is far off.
        error_factors: As in `suffice.fits.WithErrorSpread`.
        astray: The chance that this distribution does not hold at all, as for an old value that may have slipped.
        elsewhere: What is believed of the value in that case. Give both or neither.
        calibrated: From the chance that a value misses the tolerance by this distribution, to how often it really does.
    """

    values: Floats
    spreads: Floats
    freedom: float = 4.0
    error_factors: Floats | None = None
    astray: Floats | None = None
    elsewhere: "Forecast | None" = None
    calibrated: Callable[[Floats], Floats] | None = None

    def __attrs_post_init__(self) -> None:
        if (self.astray is None) != (self.elsewhere is None):
            raise ValueError("a Forecast needs both astray and elsewhere, or neither")

    def at(self, rows: Ints) -> "Forecast":
        """For only these rows."""
        some = attrs.evolve(self, values=self.values[rows], spreads=self.spreads[rows])
        if self.astray is None or self.elsewhere is None:
            return some
        return attrs.evolve(some, astray=self.astray[rows], elsewhere=self.elsewhere.at(rows))

    def chance_between(self, low: Floats, high: Floats) -> Floats:
        """That each true value lies between these."""
        spreads = np.maximum(self.spreads, _LEAST_SPREAD)
        beyond = (special.stdtr(self.freedom, gap / spreads) for gap in (low - self.values, self.values - high))
        is_inside = (low <= self.values) & (self.values <= high)
        chance = np.where(self.spreads == 0, is_inside, np.maximum(1 - sum(beyond), 0))
        if self.astray is None or self.elsewhere is None:
            return chance
        return np.asarray((1 - self.astray) * chance + self.astray * self.elsewhere.chance_between(low, high))

    def confidence(self, low: Floats, high: Floats) -> Floats:
        """That each label is right, if it is so for true values between these."""
        chance = np.nan_to_num(self.chance_between(low, high))
        return chance if self.calibrated is None else 1 - self.calibrated(1 - chance)

    def range(self, level: float | Floats = 0.9) -> tuple[Floats, Floats]:
        """The lowest and the highest likely value."""
        if self.astray is None or self.elsewhere is None:
            return self._own_range(level)
        # Values that are astray may use up half of the misses allowed. Beyond that, the range reaches out to them.
        let_go = np.minimum(self.astray, (1 - level) / 2)
        low, high = self._own_range(np.maximum(1 - (1 - level - let_go) / np.maximum(1 - self.astray, 1e-9), 0))
        far_low, far_high = self.elsewhere.range(1 - np.maximum(let_go, 1e-9) / np.maximum(self.astray, 1e-9))
        reaches = self.astray > let_go
        return np.where(reaches, np.minimum(low, far_low), low), np.where(reaches, np.maximum(high, far_high), high)

    def _own_range(self, level: float | Floats) -> tuple[Floats, Floats]:
        half = self.spreads * special.stdtrit(self.freedom, (1 + level) / 2)
        return self.values - half, self.values + half
