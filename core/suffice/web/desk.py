"""What anyone who labels can see and do. Nothing here waits for a model."""

import threading
from typing import Any

import attrs

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.files.planner import PATIENCE_SECONDS, Planner
from suffice.files.seat import Seat
from suffice.files.team import Team
from suffice.web import classes, rows
from suffice.web.guard import RefusedError

GOALS = ("label_cost", "error_cost", "max_error_rate")
_MOST_SEATS = 1_000  # one that is forgotten finds its row again in the job


@attrs.frozen
class Tab:
    """`colleague` is None for the owner."""

    id: str
    colleague: str | None = None


class Desk:
    def __init__(self, job: FileJob, team: Team, owner: str = "") -> None:
        self.planner = Planner(job, owner, expected=map(job.labeller, team.invitations.names))
        self.team, self.owner = team, owner
        self._lock = threading.RLock()
        self._seats: dict[Tab, Seat] = {}

    @property
    def job(self) -> FileJob:
        return self.planner.job

    def person(self, colleague: str | None) -> str:
        return self.owner if colleague is None else self.job.labeller(colleague)

    def view(self, tab: Tab) -> dict[str, Any]:
        """All that the page shows."""
        with self._lock:
            job, seat = self.job, self._seat(tab)
            advice, names = self.planner.advice(seat.person), job.target.choices(job.classes)
            row, is_stale = seat.row(advice), advice.event_id != job.last_event
            shared = {
                "file": job.pile.path.name,
                "person": seat.person,
                "is_owner": tab.colleague is None,
                "rows": job.n_rows,
                "known": len(job.labels),
                "answers": job.questions,
                "own_answers": job.questions_of(seat.person),
                "classes": names,
                "keys": classes.keys_for(names),
                "tolerance": job.pile.settings.get("tolerance"),
                "instructions": self.team.instructions(job.renames),
                "is_trusted": job.roster.terms(seat.person).trusted,
                "has_votes": job.n_brought + job.questions > len(job.labels),
                "row": None if row is None else rows.shown(job, row),
                "taken": None if row is None else seat.taken(row),
                "last_step": next(reversed(job.steps_at(seat.name)), None),
                "verdict": attrs.asdict(advice.verdict),
                # Among many people the advice is never up to date, and all of them would keep asking.
                "updating": is_stale and (row is None or tab.colleague is None),
            }
        if tab.colleague is None:
            return shared | self._figures()
        return shared | {"verdict": {"stop": advice.verdict.stop, "reason": advice.verdict.reason, "message": ""}}

    def answer(self, tab: Tab, row_id: str, text: str | None, insist: bool = False, seen: int = 0) -> dict[str, Any]:
        """A label, or None for a skip. The reply is sent only once it is on the disk."""
        with self._lock:
            seat, row = self._seat(tab), self.row_for(tab.colleague, row_id, self._seat(tab))
            label = None if text is None else classes.meant(self.job, text, insist, tab.colleague is None)
            may_change = tab.colleague is None or self.job.answer_on(row)[3] == seat.person
            seat.answer(row, label, seen if may_change else 0)
        return self._caught_up(tab) | {"label": None if label is None else self.job.target.show(label)}

    def undo(self, tab: Tab, event_id: int | None) -> dict[str, Any]:
        """Take back one of the tab's own steps, by default its last."""
        with self._lock:
            own = self.job.steps_at(self._seat(tab).name)
            if not own or event_id not in (None, *own):
                raise InputError("A tab can undo only its own steps. History can change an earlier answer.")
            self._seat(tab).undo(event_id or own[-1])
        return self._caught_up(tab)

    def row_for(self, colleague: str | None, row_id: str, *seats: Seat) -> int:
        """A colleague can name only the rows that they were given."""
        row = rows.position(self.job, row_id)
        if colleague is None:
            return row
        with self._lock:
            seats = seats or tuple(seat for tab, seat in self._seats.items() if tab.colleague == colleague)
        if any(seat.shows(row) for seat in seats):
            return row
        with self.job.transaction():
            if any(step[1] == row for step in self.job.steps(self.person(colleague))):
                return row
        raise RefusedError(403, "This row is no longer yours. Reload the page.")

    def clear_seats(self, colleague: str | None = None) -> None:
        """One colleague's, or everyone's."""
        with self._lock:
            for seat in (seat for tab, seat in self._seats.items() if colleague in (None, tab.colleague)):
                seat.leave()

    def _figures(self) -> dict[str, Any]:
        job, error, renames = self.job, self.planner.error, self.job.renames.in_force
        settings = job.pile.settings
        return attrs.asdict(self.planner.figures) | {
            "settings": {key: settings.get(key) for key in (*GOALS, "max_questions", "max_cost")},
            "prices": [job.costs.label, job.costs.error],
            "needs_setup": not ((job.classes or settings.get("tolerance")) and job.can_stop),
            "has_evidence": job.has_evidence,
            "last_rename": str(renames[-1]) if renames else None,
            "error": error and (str(error) or type(error).__name__),
            "progress": job.store.progress(job.questions),
            "notes": [*job.pile.notes, *job.notes],
        }

    def _seat(self, tab: Tab) -> Seat:
        # A tab chooses its own id, so a colleague's name must be part of the seat's.
        name = f"page {tab.id}" if tab.colleague is None else f"page {tab.id} of {tab.colleague}"
        seat = self._seats.pop(tab, None) or Seat(self.job, name, self.person(tab.colleague))
        seat.job, self._seats[tab] = self.job, seat  # new settings make a new job
        if len(self._seats) > _MOST_SEATS:
            del self._seats[next(iter(self._seats))]
        return seat

    def _caught_up(self, tab: Tab) -> dict[str, Any]:
        self.planner.catch_up(self.person(tab.colleague), PATIENCE_SECONDS)
        return self.view(tab)
