"""The events of a job that are in force."""

from typing import Any

from suffice.engine.errors import InputError
from suffice.job.names import Names
from suffice.job.store import KINDS, Event, Store


class Log:
    """Each event that has not been undone, by id, with its row; None if it names no row of this file."""

    def __init__(self, store: Store, ids: Names) -> None:
        self._store, self._ids = store, ids
        self.in_force: dict[int, tuple[Event, int | None]] = {}
        self.last_id = 0

    def update(self) -> list[Event]:
        """Read what is new, whoever wrote it."""
        events = self._store.events(after=self.last_id)
        for event, row in zip(events, self._ids.find(event.row_id or "" for event in events), strict=True):
            if event.kind == "undo":
                self.in_force.pop(event.value, None)
            elif event.kind in KINDS:
                self.in_force[event.id] = event, row
            self.last_id = event.id
        return events

    def labels(self) -> dict[int, Any]:
        """The latest answer on each row."""
        return {row: event.value for event, row in self.in_force.values() if event.kind == "answer" and row is not None}

    def undo(self, event_id: int | None = None) -> int:
        """Store an event that takes back an answer or a skip, by default the last, and return its row."""
        with self._store.database.writing():
            self.update()
            rows = {number: row for number, (_, row) in self.in_force.items() if row is not None}
            event_id = next(reversed(rows), None) if event_id is None else event_id
            if event_id is None or event_id not in rows:
                raise InputError("There is nothing to undo.")
            self._store.append([Event("undo", self._ids.of(rows[event_id]), event_id)])
        return rows[event_id]
