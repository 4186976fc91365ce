"""So many questions, by `max_questions` or by a stopping rule that counts them."""

from typing import Any, Self

import attrs

from suffice.base.options import Options
from suffice.engine.goals.base import Goal, Moment
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Verdict


@attrs.frozen
class Budget(Goal):
    questions: int | None
    rules: list[Any]
    setup: Setup

    @classmethod
    def of(cls, options: Options, setup: Setup) -> Self | None:
        rules = [rule for rule in setup.rules(options.error_cost is not None) if hasattr(rule, "remaining")]
        return cls(options.max_questions, rules, setup) if rules or options.max_questions is not None else None

    def advise(self, moment: Moment) -> Verdict | None:
        state = moment.state
        if self.questions is not None and state.questions >= self.questions:
            message = f"The budget of {self.questions:,} questions is spent."
            return Verdict(True, "budget", message, state.questions, self.questions)
        spent = next((rule for rule in self.rules if rule.remaining(state) <= 0), None)
        return None if spent is None else self.setup.verdict(spent, state, state.unsettled[:1])

    def limit(self, state: State, n: int) -> int:
        # A budget that is spent gives advice, and the person may go on.
        left = [int(rule.remaining(state)) for rule in self.rules]
        left += [] if self.questions is None else [self.questions - state.questions]
        return min([n, *(each for each in left if each > 0)])
