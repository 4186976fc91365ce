"""Asks a person about rows in the terminal."""

import shutil
import textwrap

from suffice.api.file_job import FileJob
from suffice.cli.keyboard import Keyboard, keys_for
from suffice.cli.output import harmless, one_line
from suffice.engine.errors import InputError
from suffice.engine.values import Step

_LONGEST_CELL = 4_000
_MOST_COLUMNS = 100


class Interview:
    def __init__(self, job: FileJob) -> None:
        self._job = job
        self._keyboard = Keyboard()
        self._mine: list[int] = []  # the events that undo takes back first

    def run(self, audit_only: bool = False) -> None:
        self._job.sync()
        print(f"Answers are saved in {self._job.store.database.path} as you give them.")
        print("Type a class's key, or its name and Enter (Tab completes; +name adds a class).")
        print("s skips, u undoes, q quits, each with Enter. If a class has that name, write /s, /u or /q.")
        revisit: int | None = None
        while True:
            step = self._job.ask()
            if audit_only and step.verdict.reason != "audit" and revisit is None:
                break
            if not step.rows and revisit is None:
                print(f"\n{step.verdict.message}")
                break
            row = step.rows[0] if revisit is None else revisit
            self._show(row, step)
            going_on, revisit = self._take_reply(row)
            if not going_on:
                break
        self._job.sync()
        print(f"\n{self._job.engine.history.questions:,} answers are saved. The same command resumes.")
        print(f"To write every row with its label: suffice export {self._job.source.path} --out labelled.csv")

    def _show(self, row: int, step: Step) -> None:
        engine, source = self._job.engine, self._job.source
        progress = f"{len(engine.history.labels):,} of {engine.pool.n_rows:,} rows known"
        if step.verdict.reason != "audit" and len(set(engine.history.labels.values())) > 1:
            progress += f", an estimated {engine.outcome(refit=False).estimated_errors:,.0f} errors left"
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
        print(one_line(step.verdict.message) + (" Quit with q, or go on." if step.verdict.stop else ""))
        classes = [str(name) for name in self._job.loop.classes]
        choices = [f"[{key}] {name}" if key != name else f"[{key}]" for key, name in keys_for(classes).items()]
        print(one_line("  ".join(choices) or ", ".join(classes) or "No classes yet: type the first one's name."))

    def _take_reply(self, row: int) -> tuple[bool, int | None]:
        """Whether to go on, and the row to show again, if any."""
        job = self._job
        while True:
            reply = self._keyboard.choose([str(name) for name in job.loop.classes], bool(job.engine.history.declared))
            try:
                if reply.command == "quit":
                    return False, None
                if reply.command == "undo":
                    undone = job.undo(self._mine.pop() if self._mine else None)
                    print("Undone.")
                    return True, undone
                if reply.command != "again":
                    self._mine.append(job.skip(row) if reply.command == "skip" else job.tell(row, reply.label))
                    print("Skipped." if reply.command else f"Saved: {one_line(reply.label)}", flush=True)
                    return True, None
            except InputError as error:
                print(one_line(str(error)))
