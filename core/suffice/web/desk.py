"""What the page can see and do. Nothing here waits for a model, except where the person asks for that."""

import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from suffice.base.errors import InputError
from suffice.files.export import export
from suffice.files.job import FileJob
from suffice.files.seat import Seat
from suffice.web import classes, rows
from suffice.web.planner import Planner

# Long enough for a quick model to use the last answer, and too short to be noticed.
_PATIENCE_SECONDS = 0.04
# What the page can change besides the classes.
_GOALS = ("label_cost", "error_cost", "max_error_rate")


class Desk:
    def __init__(self, job: FileJob, person: str = "") -> None:
        self.planner, self.person = Planner(job, person), person
        self._lock = threading.RLock()
        self._seats: dict[str, Seat] = {}

    @property
    def job(self) -> FileJob:
        return self.planner.job

    def view(self, tab: str) -> dict[str, Any]:
        """All that the page shows."""
        with self._lock:
            job, advice, seat = self.job, self.planner.advice, self._seat(tab)
            row, names, settings = seat.row(advice), job.target.choices(job.classes), job.pile.settings
            return {
                "file": job.pile.path.name,
                "rows": job.n_rows,
                "known": len(job.labels),
                "answers": job.questions,
                "classes": names,
                "keys": classes.keys_for(names),
                "settings": {key: settings.get(key) for key in (*_GOALS, "max_questions", "max_cost")},
                "is_trusted": job.roster.terms(self.person).trusted,
                "has_votes": job.n_brought + job.questions > len(job.labels),
                "prices": [job.costs.label, job.costs.error],
                "needs_setup": not (names and job.can_stop),
                "row": None if row is None else rows.shown(job, row),
                "taken": None if row is None else seat.taken(row),
                "last_step": next(reversed(job.steps_at(seat.name)), None),
                "verdict": attrs.asdict(advice.verdict),
                "updating": advice.event_id != job.last_event,
                "error": self.planner.error,
                "estimated_errors": advice.estimated_errors,
                "error_interval": advice.error_interval,
                "bound": advice.bound,
                "progress": job.store.progress(job.questions),
                "notes": [*job.pile.notes, *job.notes],
            }

    def answer(self, tab: str, row_id: str, text: str | None, new_class: bool = False, seen: int = 0) -> dict[str, Any]:
        """A label, or None for a skip. The reply is sent only once it is on the disk."""
        with self._lock:
            label = None if text is None else classes.meant(self.job, text, new_class)
            self._seat(tab).answer(rows.position(self.job, row_id), label, seen)
        return self._caught_up(tab) | {"label": None if label is None else self.job.target.show(label)}

    def undo(self, tab: str, event_id: int | None) -> dict[str, Any]:
        """Take back one of the tab's own steps, by default its last."""
        with self._lock:
            own = self.job.steps_at(self._seat(tab).name)
            if not own or event_id not in (None, *own):
                raise InputError("A tab can undo only its own steps. History can change any answer.")
            self._seat(tab).undo(event_id or own[-1])
        return self._caught_up(tab)

    def audit(self, tab: str, size: int | None) -> dict[str, Any]:
        if not self.job.roster.terms(self.person).trusted:
            raise InputError("An audit needs a trusted labeller, since votes prove nothing.")
        with self.planner.borrowed() as job:
            job.audit(size)
        with self._lock:
            for seat in self._seats.values():
                seat.leave()
        return self.view(tab)

    def configure(self, tab: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """A setting that is left out stays as it is, and None drops it."""
        changes = {key: given[key] for key in _GOALS if key in given}
        with self.planner.borrowed() as job:
            with job.transaction():
                names, answered = job.target.choices(job.classes), set(map(job.target.show, job.labels.values()))
            changes["classes"] = classes.checked_list(given.get("classes", names), names, answered)
            self.planner.job = job.reconfigured(changes)
        return self.view(tab)

    def exported(self, suffix: str) -> tuple[str, bytes, int]:
        """A name for the download, its content, and how many cells were guarded."""
        with tempfile.TemporaryDirectory() as folder, self.planner.borrowed() as job:
            path = Path(folder, f"labelled.{suffix}")
            guarded = export(job, path)[1]
            return f"{job.pile.path.name.partition('.')[0]}-{path.name}", path.read_bytes(), guarded

    def _seat(self, tab: str) -> Seat:
        seat = self._seats.setdefault(tab, Seat(self.job, f"page {tab}", self.person))
        seat.job = self.job  # new settings make a new job
        return seat

    def _caught_up(self, tab: str) -> dict[str, Any]:
        self.planner.catch_up(self.job.last_event, _PATIENCE_SECONDS)
        return self.view(tab)
