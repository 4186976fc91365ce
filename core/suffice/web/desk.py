"""What anyone who labels can see and do. Nothing here waits for a model."""

import threading
from typing import Any

import attrs

from suffice.api.job import Reply
from suffice.base import wording
from suffice.base.errors import InputError
from suffice.base.options import GOALS, GOALS_ON_THE_PAGE, SCHEMA
from suffice.files.job import FileJob
from suffice.files.planner import PATIENCE_SECONDS, Planner
from suffice.files.seat import Seat
from suffice.files.team import Team
from suffice.web import classes, rows
from suffice.web.guard import RefusedError

_MOST_SEATS = 1_000  # one that is forgotten finds its row again in the job
_GOALS = [
    {
        "name": goal,
        "title": title,
        "questions": [
            {"name": name, "is_share": setting.form == "share", **attrs.asdict(setting.question)}
            for name, setting in SCHEMA.items()
            if setting.question and setting.question.goal == goal
        ],
    }
    for goal, title in GOALS_ON_THE_PAGE.items()
]


@attrs.frozen
class Tab:
    """`colleague` is None for the owner."""

    id: str
    colleague: str | None = None

    @property
    def seat(self) -> str:
        """Its name in the log. A tab chooses its own id, so a colleague's name must be part of it."""
        return f"page {self.id}" if self.colleague is None else f"page {self.id} of {self.colleague}"


class Desk:
    def __init__(self, job: FileJob, team: Team) -> None:
        self.planner = Planner(job, job.owner, expected=map(job.labeller, team.invitations.names))
        self.job, self.team = job, team
        self._lock = threading.RLock()
        self._seats: dict[Tab, Seat] = {}

    def person(self, colleague: str | None) -> str:
        return self.job.person(colleague)

    def view(self, tab: Tab) -> dict[str, Any]:
        """All that the page shows."""
        with self._lock:
            job, seat = self.job, self._seat(tab)
            advice = self.planner.advice(seat.person)
            is_set_up = len(job.classes) > 1 or not job.has_classes
            row = seat.row(advice, may_wait=True) if is_set_up or tab.colleague is None else None
            with job.reading():  # the names and the settings must be those of one event
                event_id, settings, places = job.last_event, job.settings, job.class_on_each_key
                names = job.target.choices(job.classes)
            if is_stale := advice.event_id != event_id:
                self.planner.wake()
            verdict = self.planner.present_verdict(advice)
            shared = {
                "event": event_id,
                "file": job.pile.path.name,
                "person": seat.person,
                "is_owner": tab.colleague is None,
                "rows": job.n_rows,
                "known": len(job.labels),
                "answers": job.questions,
                "own_answers": job.questions_of(seat.person),
                "classes": names,
                "keys": classes.keys_for(places),
                "tolerance": job.tolerance,
                "instructions": {"text": settings.get("instructions", ""), "lines": settings.get("descriptions", {})},
                "is_trusted": job.roster.terms(seat.person).trusted,
                "has_votes": job.has_brought_votes or job.n_brought + job.questions > len(job.labels),
                "row": None if row is None else rows.shown(job, row),
                "taken": None if row is None else seat.taken(row),
                "last_step": next(reversed(job.steps_at(seat.name)), None),
                "verdict": attrs.asdict(verdict),
                "is_set_up": is_set_up,
                "is_waiting": is_set_up and row is None and not is_stale and bool(advice.rows),
                # Among many people the advice is never up to date, and all of them would keep asking.
                "updating": is_stale and row is None and is_set_up,
            }
        if tab.colleague is None:
            lags = self.planner.figures.event_id < event_id and self.planner.error is None
            return shared | self._figures() | {"updating": is_stale or lags}
        return shared | {"verdict": {"stop": verdict.stop, "reason": verdict.reason, "message": ""}}

    def answer(
        self,
        tab: Tab,
        row_id: str,
        text: str | None,
        insist: bool = False,
        seen: int = 0,
        named_at: int | None = None,
        is_reviewed: bool = False,
    ) -> dict[str, Any]:
        """A label, or None for a skip. The reply is sent only once it is on the disk."""
        job, may_add = self.job, tab.colleague is None and not is_reviewed
        with self._lock, job.transaction():
            seat = self._seat(tab)
            row = self.row_for(tab.colleague, row_id, seat)
            label = None if text is None else classes.meant(job, text, insist, may_add, named_at)
            if label is not None and not insist:
                job.query(row, label)
            may_change = tab.colleague is None or job.answer_on(row, seat.person)[3] == seat.person
            reply = Reply(row, label, is_prompted=is_reviewed, is_picked=is_reviewed, seen=seen if may_change else 0)
            reply = attrs.evolve(reply, is_confirmed=insist and not job.has_classes)
            seat.answer(reply if named_at is None or insist else attrs.evolve(reply, said=(text, named_at)))
        return self._caught_up(tab) | {"label": None if label is None else job.target.show(label)}

    def take_over(self, tab: Tab) -> None:
        """One of the last rows, from someone who may have gone."""
        with self._lock:
            seat = self._seat(tab)
            seat.row(self.planner.advice(seat.person))

    def undo(self, tab: Tab, event_id: int | None) -> dict[str, Any]:
        """Take back one of the tab's own steps, by default its last."""
        with self._lock:
            own = self.job.steps_at(tab.seat)
            if not own or event_id not in (None, *own):
                raise InputError("A tab can undo only its own steps. History can change an earlier answer.")
            undone = self._seat(tab).undo(event_id or own[-1])
        return self._caught_up(tab) | {"undone": undone}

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
        settings = job.settings
        figures = self.planner.present_figures()
        return attrs.asdict(figures) | {
            "is_guaranteed": wording.is_guaranteed(figures),
            "words": {
                "errors": wording.errors_in_all(figures),
                "missed": wording.missed(figures.missed),
                "audit": wording.audit(figures),
                "changes": wording.changes(figures),
                "disputes": wording.disputes(figures),
            },
            "settings": {name: _shown(settings.get(name)) for name in GOALS},
            "goals": _GOALS,
            "prices": [job.costs.label, job.costs.error],
            "needs_setup": not ((job.classes or settings.get("tolerance")) and job.can_stop),
            "has_evidence": job.has_evidence,
            "last_rename": {"event": renames[-1].id, "text": str(renames[-1])} if renames else None,
            "error": error and (str(error) or type(error).__name__),
            "progress": job.store.progress(job.questions),
            "notes": [*job.pile.notes, *job.notes],
        }

    def _seat(self, tab: Tab) -> Seat:
        person = self.person(tab.colleague)
        seat = self._seats.pop(tab, None) or Seat(self.job, tab.seat, person)
        self._seats[tab] = seat
        seat.person = person  # the owner may have taken a name since
        if len(self._seats) > _MOST_SEATS:
            del self._seats[next(iter(self._seats))]
        return seat

    def _caught_up(self, tab: Tab) -> dict[str, Any]:
        self.planner.catch_up(self.person(tab.colleague), PATIENCE_SECONDS)
        return self.view(tab)


def _shown(value: Any) -> Any:
    return "one for each row" if isinstance(value, dict) else value
