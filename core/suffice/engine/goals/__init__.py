"""When a job is done. To add a kind of goal, write a file that follows `Goal`, and list it here."""

from suffice.base.options import Options
from suffice.engine.goals.base import Goal
from suffice.engine.goals.budget import Budget
from suffice.engine.goals.costs import Rules
from suffice.engine.goals.error_rate import ErrorRate
from suffice.engine.goals.spending import Spending
from suffice.engine.setup import Setup

# The first goal that says stop gives the advice, or else the first that says anything.
_KINDS: tuple[type[Goal], ...] = (ErrorRate, Budget, Spending, Rules)


def goals_for(options: Options, setup: Setup) -> tuple[Goal, ...]:
    return tuple(goal for kind in _KINDS if (goal := kind.of(options, setup)) is not None)
