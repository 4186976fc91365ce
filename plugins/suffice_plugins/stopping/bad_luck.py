"""A guard against a bill above that of labelling everything."""

from typing import ClassVar

import attrs

from suffice import Ints, State, Verdict
from suffice_plugins._numerics.stakes import chance_of_excess, random_rows
from suffice_plugins._settings import number


@attrs.frozen
class BadLuck:
    """Stop only when the bill is very unlikely to end up above that of labelling everything.

    It matters where errors are dear and few rows are left. On average it costs a little.

    Args:
        chance: The chance of such a bill that is put up with.
        excess: A bill may exceed that of labelling everything by this share.
    """

    chance: float = attrs.field(default=0.01, validator=number(0, 1))
    excess: float = attrs.field(default=0.05, validator=number())
    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")
    needs_costs: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def check(self, state: State, chosen: Ints) -> Verdict:
        costs = state.costs
        if costs.label is None or costs.error is None:
            return Verdict(False, "cost", "The rule is off, since no costs were given.")
        if chance_of_excess(state, self.excess, state.error_factors) <= self.chance:
            return Verdict(True, "cost", "You can stop: that is all but sure to cost less than labelling the rest.")
        message = "Go on: with bad luck, the errors left would cost more than labelling the rest."
        # If the bill is safe by the estimate, the danger is that the estimate is wrong. Random rows test that best.
        doubts_the_estimate = chance_of_excess(state, self.excess, None) <= self.chance
        return Verdict(False, "cost", message, tests=random_rows(state) if doubts_the_estimate else ())
