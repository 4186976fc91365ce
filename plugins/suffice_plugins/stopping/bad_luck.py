"""A guard against a bill above that of labelling everything."""

from typing import ClassVar

import attrs
import numpy as np
from scipy import special

from suffice import Ints, State, Verdict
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
        costs, rest = state.costs, state.unlabelled
        if costs.label is None or costs.error is None:
            return Verdict(False, "cost", "The rule is off, since no costs were given.")
        allowance = costs.label * (costs.effort(rest) + self.excess * costs.effort(np.arange(state.n_rows)))
        if _chance_of_more(state, allowance / costs.error) <= self.chance:
            return Verdict(True, "cost", "You can stop: that is all but sure to cost less than labelling the rest.")
        return Verdict(False, "cost", "Go on: with bad luck, the errors left would cost more than labelling the rest.")


def _chance_of_more(state: State, most_harm: float) -> float:
    rest, decisions = state.unlabelled, state.decisions()
    wrong = 1 - state.confidence(decisions[rest], rest)
    harm = state.costs.harm(rest, wrong if state.costs.matrix is None else state.risks(decisions)[rest])
    if harm <= 0:
        return 0.0
    factors = np.ones(1) if state.error_factors is None else state.error_factors
    return float(special.pdtrc(np.floor(most_harm * wrong.sum() / harm), wrong.sum() * factors).mean())
