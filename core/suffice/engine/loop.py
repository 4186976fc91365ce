"""The ask-and-tell loop over an encoded pool."""

from collections.abc import Collection, Sequence

import attrs
import numpy as np

from suffice.engine import advice
from suffice.engine.arrays import UNKNOWN, Floats, Ints
from suffice.engine.auditor import Auditor, Goal
from suffice.engine.costs import Costs
from suffice.engine.errors import InputError
from suffice.engine.history import Entry, History, Record
from suffice.engine.labels import check_new_class
from suffice.engine.outcome import Outcome, outcome
from suffice.engine.parts import with_parts
from suffice.engine.pool import Pool
from suffice.engine.selection import candidates, select
from suffice.engine.state import State
from suffice.engine.values import Step, Verdict


class Engine:
    """Everything it says is a function of the pool and the history, so a replay continues exactly."""

    def __init__(self, pool: Pool, history: History, max_questions: int | None, goal: Goal) -> None:
        self.pool = pool
        self.history = history
        self.max_questions = max_questions
        self.goal = goal
        self._state: State | None = None
        self._auditor: Auditor | None = None
        setup, state = pool.setup, self.state
        for component in (setup.classifier, state.estimator, setup.utility, *advice.active_rules(setup, state)):
            for part in with_parts(component):
                if hasattr(part, "validate"):
                    setup.call(part, part.validate, state)

    @property
    def state(self) -> State:
        if self._state is None:
            answers = self.history.answers()
            was_fitted = answers.rounds[-1] == len(answers.rows) and self.pool.recent.get(answers.digest)
            self._state = was_fitted or State(self.pool, answers)
            if self._state.classes != answers.classes:  # the same codes stood for other classes
                self.pool.recent.clear()
                self._state = State(self.pool, answers)
        return self._state

    @property
    def auditor(self) -> Auditor:
        if self._auditor is None:
            self._auditor = Auditor(self.state, self.history, self.goal)
        return self._auditor

    @property
    def can_stop(self) -> bool:
        limited = self.max_questions is not None or self.goal.max_error_rate is not None
        return limited or bool(advice.active_rules(self.pool.setup, self.state))

    def ask(self, n: int = 1, exclude: Collection[int] = ()) -> Step:
        state, setup = self.state, self.pool.setup
        if not len(state.unlabelled):
            return Step([], advice.EMPTY)
        n = min(n, advice.questions_left(setup, state, self.max_questions) or n)
        spent = advice.budget_verdict(setup, state, self.max_questions)
        if self.auditor.is_running or self._audit_is_due():
            step = self.auditor.step(n, exclude)
            if not step.rows:
                return Step([], advice.EXCLUDED)
            # A budget does not hold back an audit that the person asked for.
            return step if spent is None or self.auditor.was_requested else Step(step.rows, spent)
        open_rows = self._open_rows(exclude)
        if not len(open_rows):
            skipped = [row for row in self.history.skipped if row not in exclude][:n]
            return Step(skipped, advice.SKIPPED if skipped else advice.EXCLUDED)
        chosen = select(self.pool, state, open_rows, max(n, self._left_in_round))
        if self.auditor.met or (self.auditor.allowed is not None and spent is None):
            verdict = self.auditor.verdict()
        else:
            verdict = spent or self.judge(chosen)
        return Step(chosen[:n], advice.naming_unseen_classes(verdict, state))

    def choose(self) -> list[int]:
        """The rows that this fit would still ask about, whatever the advice."""
        return select(self.pool, self.state, self._open_rows(()), self._left_in_round)

    def judge(self, chosen: list[int]) -> Verdict:
        return advice.rules_verdict(self.pool.setup, self.state, chosen[: self._left_in_round])

    def reprice(self, costs: Costs) -> None:
        self.pool.costs = costs
        self.pool.recent.clear()
        self._state = self._auditor = None

    def scores(self) -> Floats:
        scores = np.full(self.pool.n_rows, np.nan)
        rows = candidates(self.pool, self.state, self._open_rows(()))
        scores[rows] = self.state.scores(self.state.utility, rows)
        return scores

    def check(self, entry: Entry) -> None:
        """Refuse an entry before anything is stored."""
        if entry.label is None or entry.label in self.history.classes:
            return
        check_new_class(entry.label)
        if self.pool.cost_table is not None:
            raise InputError(f"The cost matrix has no class {entry.label!r}. Add a row and a column for it.")

    def prelude(self) -> list[Record]:
        """What the history must record before the next entry: an audit that ends or starts here."""
        if self.goal.max_error_rate is None:
            return []
        return [*self.auditor.closing(), *([self.auditor.new_freeze()] if self._audit_is_due() else [])]

    def add(self, *records: Record) -> None:
        for record in records:
            self.history.add(record)
            self._auditor = None
            if isinstance(record, Entry) and record.label is not None:
                self._state = None

    def replace(self, records: Sequence[Record]) -> None:
        self.history.replace(records)
        self._state = self._auditor = None

    def outcome(self, refit: bool = True) -> Outcome:
        """With `refit`, from a model that has seen every answer."""
        state = self.state.earlier(len(self.state.labelled)) if refit else self.state
        labels, bound = self.auditor.settle(state.decisions())
        settled = outcome(state, labels)
        if bound is None:
            return settled
        return attrs.evolve(settled, error_bound=bound, estimated_errors=min(settled.estimated_errors, float(bound)))

    @property
    def _left_in_round(self) -> int:
        return self.state.rounds[-1] + self.state.round_size - len(self.state.labelled)

    def _audit_is_due(self) -> bool:
        if not len(self.state.unlabelled) or not self.auditor.is_due():
            return False
        # With costs as well, labelling goes on for as long as it pays.
        if self.state.costs.label is None or not len(self._open_rows(())):
            return True
        verdict = self.judge(self.choose())
        return verdict.stop or verdict is advice.NO_RULE

    def _open_rows(self, exclude: Collection[int]) -> Ints:
        if not exclude and not self.history.skipped:
            return self.state.unlabelled
        is_open = self.state.labels == UNKNOWN
        is_open[[*exclude, *self.history.skipped]] = False
        return np.flatnonzero(is_open)
