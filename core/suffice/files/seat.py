"""One person's place at a job: a terminal or a tab. Nothing here waits for a model."""

import itertools
import os
import secrets
import time

from suffice.api.job import Advice, Reply
from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.targets.base import Label

# A closed tab says nothing, so its hold must run out. A browser may leave a tab in the background silent for minutes.
_HOLD_SECONDS = 900
# Renewing writes to the disk, so it is not done at every refresh.
_RENEW_SECONDS = 60
_ROWS_PREPARED = 100  # enough for a large team's next seconds
# The first word of a name in the log, and what a person calls that place.
_PLACES = {"page": "in another tab", "sheet": "in a sheet", "process": "in a terminal"}


class RowTakenError(InputError):
    """Someone else answered the row first."""


def name_of_process() -> str:
    return f"process {os.getpid()} {secrets.token_hex(4)}"


class Seat:
    """`name` signs its steps in the log, so that they are still its own after a reload. `person` is the labeller."""

    def __init__(self, job: FileJob, name: str, person: str) -> None:
        self.job, self.name, self.person = job, name, person
        self._row, self._renewed = job.held_by(name), 0.0  # a tab keeps its row when the server restarts

    def shows(self, row: int) -> bool:
        return row == self._row

    def row(self, advice: Advice) -> int | None:
        """A seat keeps its row until it deals with it, so that no key hits an unseen row."""
        if self._row is None:
            with self.job.transaction():
                self._show(self._next_row(advice))
        elif not self.job.has_answered(self._row, self.person) and (
            time.time() - self._renewed > _RENEW_SECONDS or self._row not in self.job.held()
        ):
            self._show(self._row)
        return self._row

    def answer(self, row: int, label: Label | None, seen: int = 0) -> None:
        """None is a skip. `seen` is the answer that the person has chosen to change."""
        with self.job.transaction():
            if not (taken := self.taken(row, seen)):
                reply = Reply(row, label if label is None else self.job.checked(label), self.person)
                self.job.record([reply], self.name, was_advised=True)
        self._row = None if self._row == row else self._row
        if taken:
            raise RowTakenError(taken)

    def taken(self, row: int, seen: int = 0) -> str | None:
        """What to say if someone else has answered the row."""
        event_id, label, seat, by = self.job.answer_on(row)
        if event_id <= seen or seat == self.name or not self.job.roster.terms(self.person).trusted:
            return None
        place = _PLACES.get((seat or "").partition(" ")[0], "by a program")
        how = f"“{label}” {place}" if by == self.person else "by someone else"  # nobody sees another's answer first
        return f"Row {self.job.pile.number(row)} was answered {how} meanwhile. That answer stays."

    def undo(self, event_id: int) -> None:
        if not self.job.has_answered(row := self.job.undo(event_id), self.person):
            self._show(row)

    def leave(self) -> None:
        self._show(None)

    def _next_row(self, advice: Advice) -> int | None:
        job, groups, labels = self.job, self.job.copy_groups, self.job.labels
        dealt_with = {row for _, row, _ in itertools.takewhile(lambda step: step[0] > advice.event_id, job.steps())}
        # The advice may be someone else's. Skipped rows come back only when it says that no others are left.
        declined = () if advice.verdict.reason == "skipped" else set(job.declined(self.person))
        rows = [row for row in advice.rows if row not in dealt_with and row not in labels and row not in declined]
        # An audit takes its rows as they come, copies or not.
        met = set() if advice.verdict.reason == "audit" else set(groups[list(dealt_with)].tolist())
        # Whoever holds a row may have gone, so it comes last. It waits for fresh advice, which may have other rows.
        held = job.held(except_by=self.name)
        rows = rows if advice.event_id == job.last_event else [row for row in rows if row not in held]
        rows.sort(key=lambda row: (row in held, row not in held and groups[row] in met))
        repeats = job.roster.terms(self.person).repeats > 1
        row = next((row for row in rows if repeats or not job.has_answered(row, self.person)), None)
        job.names.prepare([] if row is None else [row], soon=rows[:_ROWS_PREPARED])
        return row

    def _show(self, row: int | None) -> None:
        if row is not None or self._row is not None:
            # A row has one holder, and a sheet's long hold must not give way to a seat's short one.
            self.job.hold(self.name, set() if row is None else {row} - self.job.held(self.name), _HOLD_SECONDS)
        self._row, self._renewed = row, time.time()
