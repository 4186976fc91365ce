"""The one job object. The terminal, the page, the sheets and Python all drive it."""

import numbers
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from suffice.api import inputs
from suffice.api.assembly import Assembly
from suffice.api.journal import Journal
from suffice.api.result import Result, result_of
from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.engine.auditor import DEFAULT_SAMPLE
from suffice.engine.engine import Engine
from suffice.engine.events import Answer, Event, Skip
from suffice.engine.values import Step, Verdict
from suffice.targets.base import Label, as_label

_QUEUE = 60  # rows that people can go on with while the model refits


@attrs.frozen
class Advice:
    """What the job said when its log had reached `event_id`. The figures are None until two classes are seen."""

    event_id: int = -1
    rows: list[int] = attrs.field(factory=list)
    verdict: Verdict = Verdict(False, "starting", "Fitting the model…")
    estimated_errors: float | None = None
    error_interval: tuple[int, int] | None = None
    error_cost: float | None = None
    bound: str | None = None


class Job:
    """`ask`, `advice`, `audit` and `result` use the model, one thread at a time. The rest never waits for it."""

    def __init__(self, assembly: Assembly, journal: Journal | None = None) -> None:
        self._assembly, self._journal, pool = assembly, journal or Journal(assembly.history()), assembly.pool
        self._latest: tuple[int, Engine] | None = None
        self.n_rows, self.target, self.notes, self.costs = pool.n_rows, pool.target, pool.notes, pool.costs
        self.n_brought, self.can_stop = len(assembly.brought), bool(assembly.start.goals)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()

    @property
    def labels(self) -> Mapping[int, Label]:
        """Of the rows that are known."""
        with self._journal.reading():
            return self._journal.history.labels

    @property
    def skipped(self) -> list[int]:
        with self._journal.reading():
            return list(self._journal.history.skipped)

    @property
    def classes(self) -> tuple[Label, ...]:
        with self._journal.reading():
            return self._journal.history.classes

    @property
    def questions(self) -> int:
        return len(self.labels) - self.n_brought

    def answered(self) -> dict[int, Label]:
        """The labels that were not brought."""
        with self._journal.reading():
            return {row: self.labels[row] for row in self._journal.answer_on}

    def tell(self, row: object, value: object, by: str | None = None) -> None:
        if value is None or as_label(value) is None:
            raise InputError(f"The label for row {row} is missing. Use skip({row}) to put the row aside.")
        self.record({self.position(row): self.checked(value)}, by)

    def skip(self, row: object, by: str | None = None) -> None:
        self.record({self.position(row): None}, by)

    def record(self, labels: Mapping[int, Label | None], by: str | None, was_advised: bool = False) -> None:
        """Store all of the labels or none; None is a skip. After `advice`, no audit waits to begin or end."""
        event_id, engine = (-1, None) if was_advised or not self._has_promise else self._now()
        prelude = engine.prelude() if engine else []
        steps: list[Event] = [
            Skip(row, by) if label is None else Answer(row, label, by) for row, label in labels.items()
        ]
        with self._journal.writing():
            # If the log has moved on, the engine's plans are out of date, and the answers stand alone.
            self._journal.append([*prelude, *steps] if self._journal.last_id == event_id else steps)

    def undo(self, event_id: int | None = None) -> int:
        """Take back an answer or a skip, by default the last, and return its row."""
        with self._journal.writing():
            for key, step in self._journal.steps():
                if event_id in (None, key):
                    self._journal.take_back([key])
                    return step.row
        raise InputError("There is nothing to undo.")

    def ask_again(self, rows: Collection[int]) -> None:
        """Take back the skips of these rows."""
        with self._journal.writing():
            steps = self._journal.steps()
            self._journal.take_back({key for key, step in steps if isinstance(step, Skip) and step.row in rows})

    def ask(self, n: int = 1, exclude: Iterable[int] = ()) -> Step:
        step = self._now()[1].ask(inputs.whole_number("n", n, 1), {self.position(row) for row in exclude})
        self._journal.keep()
        return step

    def advice(self, before: Advice | None = None) -> Advice:
        """The next rows for people. With `before` it keeps those figures, since new ones take longer."""
        self.commit_audit_steps()
        event_id, engine = self._now()
        step = engine.ask(min(_QUEUE, engine.pool.setup.candidates or _QUEUE))
        advice = attrs.evolve(before or Advice(), event_id=event_id, rows=step.rows, verdict=step.verdict)
        return advice if before else self.with_figures(advice)

    def with_figures(self, advice: Advice) -> Advice:
        """From the model that gave the latest advice."""
        engine, plain = (self._latest or self._now())[1], Advice(advice.event_id, advice.rows, advice.verdict)
        if len(np.unique(engine.state.answers)) < 2:
            return plain
        outcome = engine.outcome(refit=False)
        self._journal.keep()
        bound = engine.auditor.in_words(outcome.error_bound or 0) if engine.auditor.found else None
        return attrs.evolve(
            plain,
            estimated_errors=outcome.estimated_errors,
            error_interval=outcome.error_interval,
            error_cost=outcome.error_cost,
            bound=bound,
        )

    def commit_audit_steps(self) -> None:
        """Start or end an audit now if one is due, for questions whose answers will come later."""
        self.record({}, None)

    def audit(self, n: int | None = None) -> Step:
        self._journal.append(self._now()[1].auditor.requested(None if n is None else inputs.whole_number("n", n, 0)))
        engine = self._now()[1]
        if engine.auditor.found and engine.auditor.is_running:
            return engine.auditor.step(engine.auditor.found.audit.size or DEFAULT_SAMPLE, ())
        bound = engine.outcome().error_bound or 0
        return Step([], Verdict(True, "audit", f"The audit is complete: {self.in_words(bound)}.", bound))

    def result(self) -> Result:
        engine = self._now()[1]
        if engine.auditor.has_lapsed:
            self.notes.add("The audit's bound has lapsed, since rows that it covered have changed. Audit again.")
        self.note_odd_labels()
        result = result_of(engine, self._assembly.encoding, self._assembly.index)
        self._journal.keep()
        return result

    def scores(self) -> Floats:
        return self._now()[1].scores()

    def in_words(self, bound: int) -> str:
        return self._assembly.start.auditor.in_words(bound)

    def note_odd_labels(self) -> None:
        self.notes.add(*self.target.notes(self.classes, len(self.labels)))

    def checked(self, value: Any) -> Label:
        label, known = as_label(value), self.classes
        if type(self._journal) is not Journal and label not in known and str(label) in known:
            return str(label)  # a job that was begun on a file has its classes as texts
        self.target.check(label, known)
        return label

    def position(self, row: object) -> int:
        if isinstance(row, bool) or not isinstance(row, numbers.Integral) or not 0 <= int(row) < self.n_rows:
            raise InputError(f"Rows are named by position, from 0 to {self.n_rows - 1}; got {row!r}.")
        return int(row)

    def total_cost(self, result: Result, truth: Sequence[Label]) -> float | None:
        """What the answers and the wrong labels come to, where the truth is known."""
        if self.costs.label is None:
            return None
        table, rows = self._assembly.pool.cost_table, np.arange(self.n_rows)
        harm = self.target.differ(np.array(truth, dtype=object), result.labels).astype(float)
        if table is not None:
            harm = np.array([table[true][label] for true, label in zip(truth, result.labels, strict=True)])
        spent = self.costs.label * self.costs.effort(rows[result.known])
        return round(spent + (self.costs.error or 0) * self.costs.harm(rows, harm), 9)

    @property
    def _has_promise(self) -> bool:
        return self._assembly.start.promise.max_error_rate is not None

    def _now(self) -> tuple[int, Engine]:
        event_id, standing = self._journal.standing()
        if self._latest is None or self._latest[0] != event_id:
            start = self._assembly.start
            self._latest = event_id, Engine(start.pool, start.goals, start.promise, standing)
        return self._latest
