"""What to ask and advise at one point of a job's history."""

import functools
from collections.abc import Collection

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Floats, Ints
from suffice.base.errors import listing
from suffice.engine.auditor import Auditor, Phase, Promise
from suffice.engine.events import Event
from suffice.engine.goals.base import Goal, Moment
from suffice.engine.goals.costs import Rules
from suffice.engine.history import Standing
from suffice.engine.interval import how_to_narrow
from suffice.engine.outcome import Outcome, outcome
from suffice.engine.parts import with_parts
from suffice.engine.pool import Pool
from suffice.engine.selection import candidates, select
from suffice.engine.state import State
from suffice.engine.values import Step, Verdict

_EMPTY = Verdict(True, "empty", "Every row has an answer.")
_SKIPPED = Verdict(True, "skipped", "Only skipped rows are left.")
_EXCLUDED = Verdict(True, "excluded", "Every row that is left is being asked elsewhere.")
_NO_GOAL = Verdict(False, "none", "Give the costs of an answer and of an error to get advice on when to stop.")


@attrs.frozen(eq=False, slots=False)
class Engine:
    """It never changes, and all that it says follows from its fields. So a replay continues exactly."""

    pool: Pool
    goals: tuple[Goal, ...]
    promise: Promise
    standing: Standing

    @functools.cached_property
    def state(self) -> State:
        return self.pool.memory.state_of(self.standing.labels, lambda: State(self.pool, self.standing.labels))

    @functools.cached_property
    def auditor(self) -> Auditor:
        return Auditor(self.pool, self.state, self.standing.audit, self.promise)

    def validate(self) -> None:
        setup, state = self.pool.setup, self.state
        for component in (
            setup.classifier,
            state.estimator,
            setup.utility,
            *setup.rules(state.costs.label is not None),
        ):
            for part in (part for part in with_parts(component) if hasattr(part, "validate")):
                setup.call(part, part.validate, state)

    def ask(self, n: int = 1, exclude: Collection[int] = ()) -> Step:
        if not len(self.state.unlabelled):
            return Step([], _EMPTY)
        for goal in self.goals:
            n = goal.limit(self.state, n)
        if self.auditor.is_running or self._audit_is_due:
            return self._audit_step(n, exclude)
        open_rows = self._open_rows(exclude)
        if not len(open_rows):
            skipped = [row for row in self.standing.skipped if row not in exclude][:n]
            return Step(skipped, _SKIPPED if skipped else _EXCLUDED)
        chosen = select(self.pool, self.state, open_rows, max(n, self._left_in_round))
        return Step(chosen[:n], self._with_warnings(self._advice(chosen[: self._left_in_round])))

    def choose(self) -> list[int]:
        """The rows that this fit would still ask about, whatever the advice."""
        return select(self.pool, self.state, self._open_rows(()), self._left_in_round)

    def judge(self, chosen: list[int]) -> Verdict:
        """What the stopping rules alone say."""
        rules = next((goal for goal in self.goals if isinstance(goal, Rules)), None)
        return _NO_GOAL if rules is None else rules.judge(self.state, chosen[: self._left_in_round])

    def scores(self) -> Floats:
        scores = np.full(self.pool.n_rows, np.nan)
        rows = candidates(self.pool, self.state, self._open_rows(()))
        scores[rows] = self.state.scores(self.state.utility, rows)
        return scores

    def prelude(self) -> list[Event]:
        """What the history must record before the next step: an audit that ends or starts here."""
        if self.promise.max_error_rate is None:
            return []
        return [*self.auditor.closing(), *([self.auditor.new_freeze()] if self._audit_is_due else [])]

    def outcome(self, refit: bool = True) -> Outcome:
        """The one place where every row gets its label. With `refit`, from a model that has seen every answer."""
        state = self.state.earlier(len(self.state.labelled)) if refit else self.state
        return outcome(state, *self.auditor.settle(state.decisions()))

    def _advice(self, chosen: list[int]) -> Verdict:
        moment, first = Moment(self.state, self.auditor, chosen), None
        for verdict in filter(None, (goal.advise(moment) for goal in self.goals)):
            if verdict.stop:
                return verdict
            first = first or verdict
        return first or _NO_GOAL

    def _audit_step(self, n: int, exclude: Collection[int]) -> Step:
        step = self.auditor.step(n, exclude)
        if not step.rows:
            return Step([], _EXCLUDED)
        if self.auditor.phase is Phase.REQUESTED:  # no goal holds back an audit that the person asked for
            return step
        advice = self._advice([])
        return Step(step.rows, advice) if advice.stop else step

    @functools.cached_property
    def _audit_is_due(self) -> bool:
        if not len(self.state.unlabelled) or not self.auditor.is_due():
            return False
        # With costs as well, labelling goes on for as long as it pays.
        if self.state.costs.label is None or not len(self._open_rows(())):
            return True
        verdict = self.judge(self.choose())
        return verdict.stop or verdict is _NO_GOAL

    @property
    def _left_in_round(self) -> int:
        return self.state.rounds[-1] + self.state.round_size - len(self.state.labelled)

    def _open_rows(self, exclude: Collection[int]) -> Ints:
        if not exclude and not self.standing.skipped:
            return self.state.unlabelled
        is_open = self.state.labels == UNKNOWN
        is_open[[*exclude, *self.standing.skipped]] = False
        return np.flatnonzero(is_open)

    def _with_warnings(self, verdict: Verdict) -> Verdict:
        """What a person should know before stopping."""
        if not verdict.stop:
            return verdict
        seen, message = set(self.state.answers.tolist()), verdict.message
        if unseen := [repr(label) for code, label in enumerate(self.state.classes) if code not in seen]:
            message += f" No answer has been {listing(unseen)} yet: if such rows exist, label one of them yourself."
        if self.auditor.found is None and len(seen) > 1:
            message += how_to_narrow(self.outcome(refit=False).error_interval, len(self.state.unlabelled))
        return attrs.evolve(verdict, message=message)
