"""A guard against stopping on an estimate that a few more answers could overturn."""

from typing import ClassVar

import attrs

from suffice import Ints, State, Verdict
from suffice_plugins._numerics.stakes import random_rows, worth_of_random_rows


@attrs.frozen
class Evidence:
    """Stop only when random rows are not worth their price, for what they may reveal about the errors left.

    It needs a model that says how far off its estimate may be, such as `stack`.
    """

    targets: ClassVar[tuple[str, ...]] = ("classes", "numbers")
    needs_costs: ClassVar[bool] = True
    monotone: ClassVar[bool] = True

    def check(self, state: State, chosen: Ints) -> Verdict:
        if state.costs.label is None or state.costs.error is None:
            return Verdict(False, "cost", "The rule is off, since no costs were given.")
        if worth_of_random_rows(state) > 0:
            message = "Go on: a few random rows will test whether more errors are left than it seems."
            return Verdict(False, "cost", message, tests=random_rows(state))
        return Verdict(True, "cost", "You can stop: testing more random rows would not pay.")
