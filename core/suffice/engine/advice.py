"""One verdict from the budget and the stopping rules."""

import attrs
import numpy as np

from suffice.engine.errors import listing
from suffice.engine.protocols import StoppingCriterion
from suffice.engine.setup import Setup
from suffice.engine.state import State
from suffice.engine.values import Verdict

EMPTY = Verdict(True, "empty", "Every row has an answer.")
SKIPPED = Verdict(True, "skipped", "Only skipped rows are left.")
EXCLUDED = Verdict(True, "excluded", "Every row that is left is being asked elsewhere.")
NO_RULE = Verdict(False, "none", "Give the costs of an answer and of an error to get advice on when to stop.")


def active_rules(setup: Setup, state: State) -> list[StoppingCriterion]:
    priced = state.costs.label is not None
    return [rule for rule in setup.stop if priced or not getattr(rule, "needs_costs", False)]


def questions_left(setup: Setup, state: State, max_questions: int | None) -> int | None:
    """The tightest cap that is not spent yet. A spent one gives advice, and the person may go on."""
    caps = [rule.remaining(state) for rule in active_rules(setup, state) if hasattr(rule, "remaining")]
    if max_questions is not None:
        caps.append(max_questions - state.questions)
    return min((int(cap) for cap in caps if cap > 0), default=None)


def budget_verdict(setup: Setup, state: State, max_questions: int | None) -> Verdict | None:
    """The verdict of a cap that is spent, if there is one."""
    if max_questions is not None and state.questions >= max_questions:
        message = f"The budget of {max_questions:,} questions is spent."
        return Verdict(True, "budget", message, state.questions, max_questions)
    for rule in active_rules(setup, state):
        if hasattr(rule, "remaining") and rule.remaining(state) <= 0:
            return setup.call(rule, rule.check, state, state.unlabelled[:1])
    return None


def rules_verdict(setup: Setup, state: State, rows: list[int]) -> Verdict:
    """The first rule that says stop, or else the first rule."""
    verdicts = []
    for rule in active_rules(setup, state):
        verdict = setup.call(rule, rule.check, state, np.array(rows, dtype=np.intp))
        if not isinstance(verdict, Verdict):
            raise setup.fault(rule, f"returned a {type(verdict).__name__}, not a suffice.Verdict")
        if verdict.stop:
            return verdict
        verdicts.append(verdict)
    return verdicts[0] if verdicts else NO_RULE


def naming_unseen_classes(verdict: Verdict, state: State) -> Verdict:
    if not verdict.stop:
        return verdict
    counts = np.bincount(state.answers, minlength=len(state.classes))
    unseen = [repr(label) for label, count in zip(state.classes, counts, strict=True) if not count]
    if not unseen:
        return verdict
    warning = f" No answer has been {listing(unseen)} yet: if such rows exist, label one of them yourself."
    return attrs.evolve(verdict, message=verdict.message + warning)
