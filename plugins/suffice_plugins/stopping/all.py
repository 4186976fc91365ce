"""Rules that must agree."""

from pathlib import Path
from typing import Any

import attrs

from suffice import InputError, Ints, State, StoppingCriterion, Verdict, component
from suffice_plugins.utilities._common import validate_parts


@attrs.frozen
class All:
    """Stop only when every one of several rules says so.

    Args:
        rules: The rules. The verdict takes its reason from the first that objects, or else from the first.
    """

    rules: tuple[StoppingCriterion, ...] = component("stopping", ())

    @classmethod
    def example_settings(cls, n_rows: int, folder: Path) -> dict[str, Any]:
        return {"rules": ["cost", "confidence"]}

    @property
    def needs_costs(self) -> bool:
        return any(getattr(rule, "needs_costs", False) for rule in self._rules)

    @property
    def monotone(self) -> bool:
        return all(getattr(rule, "monotone", False) for rule in self._rules)

    def check(self, state: State, chosen: Ints) -> Verdict:
        verdicts = []
        for rule in self._rules:
            verdicts.append(rule.check(state, chosen))
            if not verdicts[-1].stop:
                return verdicts[-1]
        return verdicts[0]

    def validate(self, state: State) -> None:
        validate_parts(state, *self._rules)

    @property
    def _rules(self) -> tuple[StoppingCriterion, ...]:
        if not isinstance(self.rules, tuple) or not self.rules:
            raise InputError('The stopping rule \'all\' needs a list: { name = "all", rules = ["cost", ...] }.')
        return self.rules
