"""What is believed of numbers."""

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
    """

    values: Floats
    spreads: Floats
    freedom: float = 4.0
    error_factors: Floats | None = None

    def at(self, rows: Ints) -> "Forecast":
        """For only these rows."""
        return attrs.evolve(self, values=self.values[rows], spreads=self.spreads[rows])

    def chance_between(self, low: Floats, high: Floats) -> Floats:
        """That each true value lies between these."""
        spreads = np.maximum(self.spreads, _LEAST_SPREAD)
        beyond = (special.stdtr(self.freedom, gap / spreads) for gap in (low - self.values, self.values - high))
        return np.asarray(np.maximum(1 - sum(beyond), 0))

    def range(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lowest and the highest likely value."""
        half = self.spreads * special.stdtrit(self.freedom, (1 + level) / 2)
        return self.values - half, self.values + half
