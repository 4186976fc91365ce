"""Asks a person about rows in the terminal."""

import contextlib
import shutil
import textwrap
import threading
from pathlib import Path

import attrs

from suffice.api.job import Advice
from suffice.base.errors import InputError
from suffice.base.progress import quiet
from suffice.cli.keyboard import Keyboard, keys_for
from suffice.cli.output import harmless, one_line
from suffice.files.job import FileJob
from suffice.files.opening import command
from suffice.files.seat import RowTakenError, Seat, name_of_process

_LONGEST_CELL = 4_000
_MOST_COLUMNS = 100


class Interview:
    def __init__(self, job: FileJob, job_flag: Path | None, person: str) -> None:
        self._job, self._job_flag, self._person = job, job_flag, person
        self._seat, self._keyboard = Seat(job, name_of_process(), person), Keyboard()
        self._warming_up: threading.Thread | None = None

    def run(self, audit_only: bool = False) -> None:
        job = self._job
        print(one_line(f"Answers are saved in {job.path} as you give them."))
        if not job.roster.terms(self._person).trusted:
            print("They count as votes, and are weighed with the other evidence.")
        print("Type a class's key, or its name and Enter (Tab completes; +name adds a class).")
        print("s skips, u undoes, q quits, each with Enter. If a class has that name, write /s, /u or /q.")
        advice = self._reopened() or job.advice(self._person)
        while advice.verdict.reason == "audit" or not audit_only:
            if (row := self._seat.row(self._with_a_free_row(advice))) is None:
                print(f"\n{advice.verdict.message}")
                break
            self._show(row, advice)
            if not self._take_reply(row):
                break
            self._wait_for_model()
            advice = job.advice(self._person)
        self._wait_for_model()
        self._seat.leave()
        job.save_advice(advice, self._person)
        print(f"\n{job.questions:,} answers are saved. The same command resumes.")
        export = command("export", job.pile.path, self._job_flag, "--out", "labelled.csv")
        print(one_line(f"To write every row with its label: {export}"))

    def _reopened(self) -> Advice | None:
        """The saved advice, if there is any. The model then refits while the person reads the first row."""

        def refit() -> None:
            with quiet(), contextlib.suppress(Exception):  # the next question meets any error again, and reports it
                self._job.ask()

        if (advice := self._job.saved_advice(self._person)) is not None and advice.rows:
            self._warming_up = threading.Thread(target=refit, name="suffice refit", daemon=True)
            self._warming_up.start()
            return advice
        return None

    def _with_a_free_row(self, advice: Advice) -> Advice:
        """A large sheet that is out may have every row of the queue."""
        if not advice.rows or not (held := self._job.held(self._seat.name)).issuperset(advice.rows):
            return advice
        self._wait_for_model()
        return attrs.evolve(advice, rows=self._job.ask(1, held, self._person).rows or advice.rows)

    def _wait_for_model(self) -> None:
        if self._warming_up is not None:
            self._warming_up.join()
            self._warming_up = None

    def _show(self, row: int, advice: Advice) -> None:
        job, pile = self._job, self._job.pile
        progress = f"{len(job.labels):,} of {job.n_rows:,} rows known"
        if votes := job.n_brought + job.questions - len(job.labels):
            progress += f", {votes:,} vote(s)"
        if advice.verdict.reason != "audit" and advice.error_interval is not None:
            progress += ", an estimated {:,} to {:,} errors left".format(*advice.error_interval)
        print(f"\n--- Row {pile.number(row)} ({progress}) ---")
        cells = list(pile.cells(row).items())
        width = min(28, max(len(name) for name, _ in cells))
        room = max(20, shutil.get_terminal_size().columns - width - 4)
        for name, text in cells[:_MOST_COLUMNS]:
            shown = harmless(text[:_LONGEST_CELL]) + (" [cut short]" if len(text) > _LONGEST_CELL else "")
            lines = [part for line in shown.splitlines() for part in textwrap.wrap(line, room)]
            print(f"  {one_line(name):{width}}  " + f"\n{'':{width + 4}}".join(lines))
        if len(cells) > _MOST_COLUMNS:
            print(f"  and {len(cells) - _MOST_COLUMNS:,} more columns")
        print(one_line(advice.verdict.message) + (" Quit with q, or go on." if advice.verdict.stop else ""))
        classes = job.target.choices(job.classes)
        choices = [f"[{key}] {name}" if key != name else f"[{key}]" for key, name in keys_for(classes).items()]
        print(one_line("  ".join(choices) or ", ".join(classes) or "No classes yet: type the first one's name."))

    def _take_reply(self, row: int) -> bool:
        """Whether to go on."""
        while (reply := self._keyboard.choose(self._job.target, self._job.classes)).command != "quit":
            try:
                if reply.command == "undo" and self._undo():
                    return True
                if reply.command in ("skip", None):
                    self._seat.answer(row, reply.label)
                    print(
                        "Skipped." if reply.command else f"Saved: {one_line(self._job.target.show(reply.label))}",
                        flush=True,
                    )
                    return True
            except InputError as error:
                print(one_line(str(error)))
                if isinstance(error, RowTakenError):
                    return True
        return False

    def _undo(self) -> bool:
        job, own = self._job, self._job.steps_at(self._seat.name)
        with job.transaction():
            event_id, row, label = next(
                (step for step in job.steps(self._person) if not own or step[0] == own[-1]), (0, 0, None)
            )
        if not event_id:
            raise InputError("There is nothing to undo.")
        step = f"{'a skip' if label is None else repr(label)} on row {job.pile.number(row)}"
        if own or self._keyboard.confirms(
            f"The last step, {step}, was not made in this run and may be someone else's. Undo it?"
        ):
            self._seat.undo(event_id)
            print("Undone.")
            return True
        return False
