"""So much money, by `max_cost`."""

from typing import Self

import attrs
import numpy as np

from suffice.base.options import Options
from suffice.engine.goals.base import Goal, Moment
from suffice.engine.setup import Setup
from suffice.engine.values import Verdict

_ROUNDING = 1 + 1e-9  # ten answers at 0.1 fit into a budget of 1


@attrs.frozen
class Spending(Goal):
    most: float

    @classmethod
    def of(cls, options: Options, setup: Setup) -> Self | None:
        return None if options.max_cost is None else cls(options.max_cost)

    def advise(self, moment: Moment) -> Verdict | None:
        spent = moment.market.spent
        message = f"The budget of {self.most:,.10g} does not cover the next answer: {spent:,.10g} is spent."
        return None if self.allows(moment) else Verdict(True, "budget", message, spent, self.most)

    def allows(self, moment: Moment) -> int:
        return int((moment.market.spent + np.cumsum(moment.offer.prices) <= self.most * _ROUNDING).sum())
