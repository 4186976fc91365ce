"""What the page can see and do. Nothing here waits for a model, except where the person asks for that."""

import itertools
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from suffice.api.export import export
from suffice.api.file_job import FileJob
from suffice.api.plans import Plan
from suffice.engine.errors import InputError
from suffice.engine.history import Entry
from suffice.job.log import Log
from suffice.web import classes, rows, steps
from suffice.web.holds import Holds
from suffice.web.planner import Planner

# Long enough for a quick model to use the last answer, and too short to be noticed.
_PATIENCE_SECONDS = 0.04
# What the page can change besides the classes.
_GOALS = ("label_cost", "error_cost", "max_error_rate")


class Desk:
    def __init__(self, job: FileJob) -> None:
        self.planner = Planner(job)
        self._lock = threading.RLock()
        self._log = Log(job.store, job.names)
        self._holds = Holds()

    @property
    def job(self) -> FileJob:
        return self.planner.job

    def view(self, tab: str) -> dict[str, Any]:
        """All that the page shows. A tab keeps its row until it deals with it, so no key hits an unseen row."""
        with self._lock:
            labels = self._labels()
            plan, history, settings = self.planner.plan, self.job.engine.history, self.job.source.settings
            row, names = self._row_for(tab, plan, labels), list(self._classes(labels))
            has_goal = any(settings.get(key) is not None for key in ("label_cost", "max_error_rate", "max_questions"))
            return {
                "file": self.job.source.path.name,
                "rows": self.job.engine.pool.n_rows,
                "known": len(labels),
                "answers": len(labels) - len(history.given),
                "classes": names,
                "keys": classes.keys_for(names),
                "settings": {key: settings.get(key) for key in (*_GOALS, "max_questions")},
                "prices": [self.job.engine.pool.costs.label, self.job.engine.pool.costs.error],
                "needs_setup": not (names and has_goal),
                "row": None if row is None else rows.shown(self.job, row),
                "taken": None if row is None else self._taken(tab, row),
                "last_step": max(steps.own_steps(self._log, tab), default=None),
                "verdict": attrs.asdict(plan.verdict),
                "updating": plan.event_id != self._log.last_id,
                "error": self.planner.error,
                "estimated_errors": plan.estimated_errors,
                "bound": plan.bound,
                "progress": self.job.store.progress(len(labels) - len(history.given)),
                "notes": [*self.job.source.notes, *self.job.engine.pool.notes],
            }

    def answer(
        self, tab: str, row_id: str, label: str | None, new_class: bool = False, seen: int = 0
    ) -> dict[str, Any]:
        """A label, or None for a skip. The reply is sent only once it is on the disk.

        `seen` is the event that the person chose to change in the history.
        """
        job, row = self.job, rows.position(self.job, row_id)
        # One transaction, so that no other process can answer between the check and the write.
        with self._lock, job.store.database.writing():
            entry, known = Entry(row, None), self._classes(self._labels())
            if taken := self._taken(tab, row, seen):
                self._holds.leave(tab, row)
                raise steps.RowTakenError(taken)
            if label is not None:
                label = classes.meant(label, list(known), new_class)
                entry = job.loop._answer(row, known.get(label, label))
            event_id = job.append([entry], steps.source_of(tab))
            self._holds.leave(tab, row)
        self._catch_up(event_id)
        return self.view(tab) | {"label": label}

    def undo(self, tab: str, event_id: int | None) -> dict[str, Any]:
        """Take back one of the tab's own steps, by default its last."""
        with self._lock:
            self._log.update()
            own = steps.own_steps(self._log, tab)
            if not own or event_id not in (None, *own):
                raise InputError("A tab can undo only its own steps. History can change any answer.")
            row = self._log.undo(event_id or own[-1])
            if row not in self._labels():
                self._holds.show(self.job, tab, row)
        self._catch_up(self._log.last_id)
        return self.view(tab)

    def audit(self, tab: str, size: int | None) -> dict[str, Any]:
        with self.planner.borrowed() as job:
            job.audit(size)
        with self._lock:
            self._holds.clear(self.job)
        return self.view(tab)

    def configure(self, tab: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """A setting that is left out stays as it is, and None drops it."""
        changes = {key: given[key] for key in _GOALS if key in given}
        with self.planner.borrowed() as old:
            with self._lock:
                labels = self._labels()
            names, answered = list(self._classes(labels)), {str(label) for label in labels.values()}
            changes["classes"] = classes.checked_list(given.get("classes", names), names, answered)
            self.planner.job = old.reconfigured(changes)
        return self.view(tab)

    def history(self, before: int | None) -> dict[str, Any]:
        with self._lock:
            self._log.update()
            in_force = {number: event for number, (event, _) in self._log.in_force.items()}
        return rows.history_page(self.job, in_force, before)

    def exported(self, suffix: str) -> tuple[str, bytes, int]:
        """A name for the download, its content, and how many cells were guarded."""
        with tempfile.TemporaryDirectory() as folder, self.planner.borrowed() as job:
            path = Path(folder, f"labelled.{suffix}")
            guarded = export(job, path)[1]
            return f"{job.source.path.name.partition('.')[0]}-{path.name}", path.read_bytes(), guarded

    def _labels(self) -> dict[int, Any]:
        """Each known row's label as of now, whoever gave it."""
        self._log.update()
        return self.job.engine.history.given | self._log.labels()

    def _classes(self, labels: Mapping[int, Any]) -> dict[str, Any]:
        """The classes, by the names that the page shows."""
        return {str(name): name for name in dict.fromkeys([*self.job.engine.history.declared, *labels.values()])}

    def _catch_up(self, event_id: int) -> None:
        self.planner.wake()
        self.planner.wait(lambda plan: plan.event_id >= event_id, _PATIENCE_SECONDS)

    def _taken(self, tab: str, row: int, seen: int = 0) -> str | None:
        answer = steps.unseen_answer(self._log, tab, row, seen)
        return None if answer is None else steps.taken_message(rows.number(self.job, row), answer)

    def _row_for(self, tab: str, plan: Plan, labels: Mapping[int, Any]) -> int | None:
        if (row := self._holds.row_of(tab)) is not None:
            if row not in labels:
                self._holds.renew(self.job, tab)
            return row
        recent = itertools.takewhile(lambda pair: pair[0].id > plan.event_id, reversed(self._log.in_force.values()))
        dealt_with = [row for _, row in recent if row is not None]
        groups = self.job.engine.pool.groups
        held = self._holds.of_others(self.job, tab)
        free = [row for row in plan.rows if row not in dealt_with and row not in labels]
        # An audit takes its rows as they come, copies or not.
        fresh = [row for row in free if plan.verdict.reason == "audit" or groups[row] not in groups[dealt_with]]
        # A held row comes last and not never, since whoever holds it may have gone.
        row = next((row for row in (*fresh, *free) if row not in held), free[0] if free else None)
        if row is not None:
            self._holds.show(self.job, tab, row)
        return row
