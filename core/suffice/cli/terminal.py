"""Asks a person about rows in the terminal."""

import contextlib
import shutil
import textwrap
import threading
from pathlib import Path

from suffice.api.file_job import FileJob, command
from suffice.api.plans import Plan, next_questions, save_plan, saved_plan, with_figures
from suffice.cli.keyboard import Keyboard, keys_for
from suffice.cli.output import harmless, one_line
from suffice.engine.errors import InputError
from suffice.engine.telling import quiet
from suffice.job.store import process_holder

_LONGEST_CELL = 4_000
_MOST_COLUMNS = 100
_HOLD_SECONDS = 3_600


class Interview:
    def __init__(self, job: FileJob, job_flag: Path | None) -> None:
        self._job, self._job_flag = job, job_flag
        self._holder = process_holder()
        self._keyboard = Keyboard()
        self._mine: list[int] = []  # the events that undo takes back without asking
        self._warming_up: threading.Thread | None = None

    def run(self, audit_only: bool = False) -> None:
        self._job.sync()
        print(f"Answers are saved in {self._job.store.database.path} as you give them.")
        print("Type a class's key, or its name and Enter (Tab completes; +name adds a class).")
        print("s skips, u undoes, q quits, each with Enter. If a class has that name, write /s, /u or /q.")
        plan, revisit = self._reopened() or self._planned(), None
        while plan.verdict.reason == "audit" or not audit_only or revisit is not None:
            if not plan.rows and revisit is None:
                print(f"\n{plan.verdict.message}")
                break
            row = self._claim(plan.rows if revisit is None else [revisit])
            self._show(row, plan)
            going_on, revisit = self._take_reply(row)
            if not going_on:
                break
            plan = self._planned()
        self._wait_for_model()
        self._job.hold(self._holder, [], 0)
        save_plan(self._job, plan)
        self._job.sync()
        print(f"\n{self._job.engine.history.questions:,} answers are saved. The same command resumes.")
        export = command("export", self._job.source.path, self._job_flag, "--out", "labelled.csv")
        print(one_line(f"To write every row with its label: {export}"))

    def _reopened(self) -> Plan | None:
        """The saved plan, if there is one. The model then refits while the person reads the first row."""

        def refit() -> None:
            with quiet(), contextlib.suppress(Exception):  # the next question meets any error again, and reports it
                self._job.loop.ask()

        if (plan := saved_plan(self._job)) is not None and plan.rows:
            self._warming_up = threading.Thread(target=refit, name="suffice refit", daemon=True)
            self._warming_up.start()
            return plan
        return None

    def _planned(self) -> Plan:
        self._wait_for_model()
        plan = with_figures(self._job, next_questions(self._job))
        self._job.save_cache()
        return plan

    def _claim(self, rows: list[int]) -> int:
        """The first row that nobody else has, or else the first: whoever has it may have gone."""
        if len(rows) > 1 and self._job.held(self._holder).issuperset(rows):
            self._wait_for_model()
            rows = self._job.ask(1, self._holder).rows or rows
        with self._job.store.database.writing():
            held = self._job.held(self._holder)
            row = next((row for row in rows if row not in held), rows[0])
            self._job.hold(self._holder, [] if row in held else [row], _HOLD_SECONDS)
        return row

    def _wait_for_model(self) -> None:
        if self._warming_up is not None:
            self._warming_up.join()
            self._warming_up = None

    def _show(self, row: int, plan: Plan) -> None:
        engine, source = self._job.engine, self._job.source
        progress = f"{len(engine.history.labels):,} of {engine.pool.n_rows:,} rows known"
        if plan.verdict.reason != "audit" and plan.estimated_errors is not None:
            progress += f", an estimated {plan.estimated_errors:,.0f} errors left"
        print(f"\n--- Row {source.table.cells.index[row]} ({progress}) ---")
        cells = list(source.cells(row).items())
        width = min(28, max(len(name) for name, _ in cells))
        room = max(20, shutil.get_terminal_size().columns - width - 4)
        for name, text in cells[:_MOST_COLUMNS]:
            shown = harmless(text[:_LONGEST_CELL]) + (" [cut short]" if len(text) > _LONGEST_CELL else "")
            lines = [part for line in shown.splitlines() for part in textwrap.wrap(line, room)]
            print(f"  {one_line(name):{width}}  " + f"\n{'':{width + 4}}".join(lines))
        if len(cells) > _MOST_COLUMNS:
            print(f"  and {len(cells) - _MOST_COLUMNS:,} more columns")
        print(one_line(plan.verdict.message) + (" Quit with q, or go on." if plan.verdict.stop else ""))
        classes = [str(name) for name in self._job.loop.classes]
        choices = [f"[{key}] {name}" if key != name else f"[{key}]" for key, name in keys_for(classes).items()]
        print(one_line("  ".join(choices) or ", ".join(classes) or "No classes yet: type the first one's name."))

    def _take_reply(self, row: int) -> tuple[bool, int | None]:
        """Whether to go on, and the row to show again, if any."""
        job, before = self._job, self._job.log.labels().get(row)
        while True:
            reply = self._keyboard.choose([str(name) for name in job.loop.classes], bool(job.engine.history.declared))
            try:
                if reply.command == "quit":
                    return False, None
                if job.engine.goal.max_error_rate is not None:  # only then does storing an answer consult the model
                    self._wait_for_model()
                if reply.command == "undo" and (undone := self._undo()) is not None:
                    print("Undone.")
                    return True, undone
                if reply.command in ("skip", None):
                    self._save(row, None if reply.command else reply.label, before)
                    return True, None
            except InputError as error:
                print(one_line(str(error)))

    def _undo(self) -> int | None:
        job = self._job
        if self._mine:
            return job.undo(self._mine.pop())
        job.log.update()
        steps = [(event, row) for event, row in job.log.in_force.values() if row is not None]
        if not steps:
            raise InputError("There is nothing to undo.")
        event, row = steps[-1]
        step = f"{'a skip' if event.value is None else repr(event.value)} on row {job.source.table.cells.index[row]}"
        question = f"The last step, {step}, was not made in this run and may be someone else's. Undo it?"
        return job.undo(event.id) if self._keyboard.confirms(question) else None

    def _save(self, row: int, label: str | None, before: object) -> None:
        job = self._job
        with job.store.database.writing():
            job.log.update()
            if (other := job.log.labels().get(row)) not in (None, before):
                print(one_line(f"Not saved: someone else has just answered this row with {other!r}."))
                return
            self._mine.append(job.skip(row) if label is None else job.tell(row, label))
        print("Skipped." if label is None else f"Saved: {one_line(label)}", flush=True)
