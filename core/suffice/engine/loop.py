"""The ask-and-tell loop over an encoded pool."""

from collections.abc import Collection, Sequence

import numpy as np

from suffice.engine import advice
from suffice.engine.arrays import UNKNOWN, Floats, Ints
from suffice.engine.errors import InputError
from suffice.engine.history import Entry, History
from suffice.engine.labels import check_new_class
from suffice.engine.outcome import Outcome, outcome
from suffice.engine.pool import Pool
from suffice.engine.selection import candidates, select
from suffice.engine.state import State
from suffice.engine.values import Step


class Engine:
    """Everything it says is a function of the pool and the history, so a replay continues exactly."""

    def __init__(self, pool: Pool, history: History, max_questions: int | None = None) -> None:
        self.pool = pool
        self.history = history
        self.max_questions = max_questions
        self._state: State | None = None
        setup, state = pool.setup, self.state
        for component in (
            setup.classifier,
            state.estimator,
            setup.utility,
            *advice.active_rules(setup, state),
        ):
            if hasattr(component, "validate"):
                setup.call(component, component.validate, state)

    @property
    def state(self) -> State:
        if self._state is None:
            answers = self.history.answers()
            self._state = self.pool.recent.get(answers.digest) or State(self.pool, answers)
            if self._state.classes != answers.classes:  # the same codes stood for other classes
                self.pool.recent.clear()
                self._state = State(self.pool, answers)
        return self._state

    @property
    def can_stop(self) -> bool:
        return self.max_questions is not None or bool(advice.active_rules(self.pool.setup, self.state))

    def ask(self, n: int = 1, exclude: Collection[int] = ()) -> Step:
        state, setup = self.state, self.pool.setup
        if not len(state.unlabelled):
            return Step([], advice.EMPTY)
        n = min(n, advice.questions_left(setup, state, self.max_questions) or n)
        open_rows = self._open_rows(exclude)
        if not len(open_rows):
            skipped = [row for row in self.history.skipped if row not in exclude][:n]
            return Step(skipped, advice.SKIPPED if skipped else advice.EXCLUDED)
        rows = select(self.pool, state, open_rows, n)
        verdict = advice.budget_verdict(state, self.max_questions) or advice.rules_verdict(setup, state, rows)
        return Step(rows, advice.naming_unseen_classes(verdict, state))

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

    def add(self, entry: Entry) -> None:
        self.history.add(entry)
        if entry.label is not None:
            self._state = None

    def replace(self, entries: Sequence[Entry]) -> None:
        self.history.replace(entries)
        self._state = None

    def final_state(self) -> State:
        """The state with a model that has seen every answer."""
        return self.state.earlier(len(self.state.labelled))

    def outcome(self, refit: bool = True) -> Outcome:
        return outcome(self.final_state() if refit else self.state)

    def _open_rows(self, exclude: Collection[int]) -> Ints:
        if not exclude and not self.history.skipped:
            return self.state.unlabelled
        is_open = self.state.labels == UNKNOWN
        is_open[[*exclude, *self.history.skipped]] = False
        return np.flatnonzero(is_open)
