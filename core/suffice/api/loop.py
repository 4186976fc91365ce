"""The ask-and-tell interface."""

import contextlib
import numbers
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suffice.api import data_job, inputs
from suffice.api.costs import checked_cost_matrix, checked_costs
from suffice.api.job import Job, storable
from suffice.api.keywords import explaining_keywords
from suffice.api.predictor import Predictor
from suffice.api.result import Result, decoded
from suffice.engine.arrays import Floats
from suffice.engine.auditor import DEFAULT_SAMPLE, Goal
from suffice.engine.errors import InputError
from suffice.engine.history import Entry, History
from suffice.engine.labels import Label, as_label, look_like_amounts
from suffice.engine.loop import Engine
from suffice.engine.pool import Pool
from suffice.engine.spelling import notes_on
from suffice.engine.values import Step, Verdict
from suffice.job.store import Store
from suffice.registry.config import Config, resolve
from suffice.registry.discovery import Registry


class Loop:
    """Asks about rows, takes the answers, and labels the rest. Rows are named by position.

    Args:
        data: A DataFrame, a 2-D array, a sparse matrix or a list of texts.
        labels: Labels that you already have, one entry a row; None, NaN or `pd.NA` where unknown.
        classes: The class values, if you know them. A new one may still be told later.
        config: A preset's name, a TOML path or a mapping. To choose a strategy: `{"utility": "margin"}`.
        seed: The same seed and the same answers give the same questions.
        label_cost: The price of an answer: a number, or one for each row.
        error_cost: The price of a wrong label: a number, or one for each row. Give both costs or neither.
        cost_matrix: `cost_matrix[true][predicted]`, keyed by class value. It multiplies `error_cost`.
        max_questions: Advise stopping after this many answers.
        max_error_rate: Ask until an audit shows that at most this share of all rows is wrong.
        confidence_level: How sure an audit's bound is.
        job: A file that receives every step at once. A loop with the same job resumes from it.
    """

    @explaining_keywords
    def __init__(
        self,
        data: Any,
        *,
        labels: Any = None,
        classes: Iterable[Any] | None = None,
        config: Config = None,
        seed: int = 0,
        label_cost: Any = None,
        error_cost: Any = None,
        cost_matrix: Any = None,
        max_questions: int | None = None,
        max_error_rate: float | None = None,
        confidence_level: float = 0.95,
        job: str | os.PathLike[str] | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name not in ("self", "data", "job")}
        stored = {} if job is None else data_job.stored_settings(job)
        self._job: Job | None = None
        rows, options = data_job.resumed(data, options, stored)
        self._assemble(rows, **options)
        if job is not None:
            history = self._engine.history
            identity = data_job.identity_of(data, list(history.given), stored)
            with contextlib.closing(Store(Path(job))) as store:
                if not data_job.is_of_a_file(stored):
                    plain = {key: value for key, value in options.items() if isinstance(value, int | float)}
                    names = [storable(each) for each in history.declared] or None
                    store.save_settings({**plain, "config": self._config.table, "classes": names})
                self._job = Job(store, self, identity)
        self._holds_job_open = False

    def _assemble(
        self,
        data: Any,
        labels: Any,
        classes: Any,
        config: Config,
        seed: int,
        label_cost: Any,
        error_cost: Any,
        cost_matrix: Any,
        max_questions: int | None,
        max_error_rate: float | None,
        confidence_level: float,
    ) -> None:
        rows = inputs.checked_data(data)
        self._index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
        declared = inputs.declared_classes(classes)
        given = inputs.given_labels(labels, data, declared)
        costs = checked_costs(label_cost, error_cost, rows, inputs.n_rows_of(rows))
        cost_table = None
        if cost_matrix is not None:
            cost_table, declared = checked_cost_matrix(cost_matrix, declared, set(given.values()))
        seed = inputs.whole_number("seed", seed, 0)
        if max_questions is not None:
            max_questions = inputs.whole_number("max_questions", max_questions, 0)

        rate = None if max_error_rate is None else inputs.share("max_error_rate", max_error_rate)
        goal = Goal(rate, inputs.share("confidence_level", confidence_level))

        self._config = resolve(config, Registry())
        setup = self._config.setup
        self._encoding = inputs.encode(setup, rows)
        pool = Pool(self._encoding.matrix, rows, setup, seed, costs, cost_table)
        for note in self._encoding.notes:
            pool.note(note)
        self._engine = Engine(pool, History(declared, given, setup.refit), max_questions, goal)

    @property
    def classes(self) -> list[Any]:
        """The classes so far: those declared, then the others in the order in which they appeared."""
        return list(self._engine.history.classes)

    def ask(self, n: int = 1, exclude: Iterable[int] = ()) -> Step:
        """Up to `n` different rows to label next, and advice on the first. Asking changes nothing.

        Args:
            n: The size of the batch.
            exclude: Rows not to ask about, such as those that someone else is labelling.
        """
        with self._synced():
            return self._engine.ask(inputs.whole_number("n", n, 1), {self._position(row) for row in exclude})

    def tell(self, row: int, label: Any) -> None:
        """Give any row its label. Telling a labelled row again corrects it."""
        self._record(self._answer(row, label))

    def skip(self, row: int) -> None:
        """Put a row aside. It teaches nothing, and comes back only when no other row is left."""
        self._record(Entry(self._position(row), None))

    def undo(self) -> int:
        """Take back the last answer, correction or skip, and return its row."""
        if self._job is not None:
            with self._synced():
                return self._job.undo()
        history = self._engine.history
        if not history.entries:
            raise InputError("There is nothing to undo.")
        last = history.entries[-1]
        self._engine.replace([record for record in history.records if record is not last])
        return last.row

    def audit(self, n: int | None = None) -> Step:
        """Freeze the model's labels, and draw a random sample of them to check.

        Label the rows without looking at the model's labels, and `tell` them in the usual way; `ask` returns
        them too until they are done. `result().error_bound` then holds, even if you break off early.

        Args:
            n: How many more rows to check. By default a new audit takes 200, and one under way stays as it is.
        """
        engine = self._engine
        with self._synced():
            records = engine.auditor.requested(None if n is None else inputs.whole_number("n", n, 0))
            self._job.append(records) if self._job else engine.add(*records)
        found = engine.auditor.found
        if found is not None and engine.auditor.is_running:
            return engine.auditor.step(found.audit.size or DEFAULT_SAMPLE, ())
        bound = engine.outcome().error_bound or 0
        return Step([], Verdict(True, "audit", f"The audit is complete: {engine.auditor.in_words(bound)}.", bound))

    def scores(self) -> Floats:
        """The utility of every row, NaN where the row is no candidate."""
        return self._engine.scores()

    def result(self) -> Result:
        """A label for every row, from a model that has seen every answer."""
        engine = self._engine
        with self._synced():
            verdict, outcome = engine.ask().verdict, engine.outcome()
        for note in self._notes_on_classes():
            engine.pool.note(note)
        if engine.history.audit is not None and engine.auditor.found is None:
            engine.pool.note("The audit's bound has lapsed, since rows that it covered have changed. Audit again.")
        source = np.array(["model", "copy", "given"], dtype=object)[2 * outcome.known + outcome.copied]
        return Result(
            labels=decoded(outcome.codes, engine.history.classes),
            known=outcome.known,
            confidence=outcome.confidence,
            source=source,
            questions=engine.history.questions,
            estimated_errors=outcome.estimated_errors,
            error_bound=outcome.error_bound,
            stop_reason=verdict.reason if verdict.stop else None,
            pending=list(engine.history.skipped),
            notes=tuple(engine.pool.notes),
            index=self._index,
            model=Predictor.of(engine.state.earlier(len(engine.state.labelled)), engine.pool.setup, self._encoding),
        )

    def _notes_on_classes(self) -> list[str]:
        history = self._engine.history
        found = history.classes[len(history.declared) :]
        notes = notes_on(history.classes) if found else []
        if look_like_amounts(found, len(history.labels)):
            notes.append(f"The {len(found):,} different answers look like amounts, and each counts as a class.")
        return notes

    def _record(self, entry: Entry) -> None:
        with self._synced():
            self._job.record([entry]) if self._job else self._engine.add(*self._engine.prelude(), entry)

    def _ask_again(self, rows: Iterable[int]) -> None:
        """Take back the skips of these rows."""
        skips = {Entry(row, None) for row in rows}
        with self._synced():
            records = [each for each in self._engine.history.records if each not in skips]
            self._job.ask_again(each.row for each in skips) if self._job else self._engine.replace(records)

    @contextlib.contextmanager
    def _synced(self) -> Iterator[None]:
        """A loop cannot tell which step is its last, so its job is closed after each."""
        if self._job is None:
            yield
            return
        try:
            self._job.sync()
            yield
            self._job.sync()
            self._job.save_cache()
        finally:
            if not self._holds_job_open:
                self._job.store.close()

    def _answer(self, row: object, value: object) -> Entry:
        label: Label | None = as_label(value)
        if label is None:
            raise InputError(f"The label for row {row} is missing. Use skip({row}) to put the row aside.")
        if self._job is not None and not isinstance(label, str) and label not in self.classes:
            # A job that was begun on a file has its classes as texts.
            label = next((name for name in self.classes if name == str(label)), label)
        entry = Entry(self._position(row), label)
        self._engine.check(entry)
        return entry

    def _position(self, row: object) -> int:
        n_rows = self._engine.pool.n_rows
        if isinstance(row, bool) or not isinstance(row, numbers.Integral) or not 0 <= int(row) < n_rows:
            raise InputError(f"Rows are named by position, from 0 to {n_rows - 1}; got {row!r}.")
        return int(row)
