"""The config's stopping rules, which by default go by the costs."""

from typing import Self

import attrs
import numpy as np

from suffice.base.options import Options
from suffice.engine.goals.base import Goal, Moment
from suffice.engine.protocols import StoppingCriterion
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Verdict


@attrs.frozen
class Rules(Goal):
    rules: list[StoppingCriterion]
    setup: Setup

    @classmethod
    def of(cls, options: Options, setup: Setup) -> Self | None:
        return cls(rules, setup) if (rules := setup.rules(options.label_cost is not None)) else None

    def advise(self, moment: Moment) -> Verdict | None:
        # Short of an error rate, the rules only say when its audit begins.
        return self.judge(moment.state, moment.chosen) if moment.auditor.allowed is None else None

    def judge(self, state: State, chosen: list[int]) -> Verdict:
        """The first rule that says stop, or else the first rule."""
        verdicts = []
        for rule in self.rules:
            verdicts.append(self.setup.verdict(rule, state, np.array(chosen, dtype=np.intp)))
            if verdicts[-1].stop:
                return verdicts[-1]
        return verdicts[0]
