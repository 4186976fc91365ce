"""What a job holds: settings, a log of events that only grows, and rows that are out for labelling."""

import datetime
import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from suffice.job.database import Database


@attrs.frozen
class Event:
    """`value` is an answer's label, the id of the event that an undo takes back, an audit's labels or its size."""

    kind: Literal["answer", "skip", "undo", "freeze", "sample"]
    row_id: str | None = None
    value: Any = None
    content: str | None = None  # a hash of the row as it was when answered
    preview: str | None = None
    source: str | None = None
    id: int = 0
    time: str = ""


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    def close(self) -> None:
        self.database.close()

    def settings(self) -> dict[str, Any]:
        with self.database.reading() as connection:
            return {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM settings")}

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        stored = self.settings()
        changed = [(key, json.dumps(value)) for key, value in settings.items() if stored.get(key) != value]
        if changed:
            with self.database.writing() as connection:
                connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", changed)

    def events(self, after: int = 0) -> list[Event]:
        query = "SELECT kind, row_id, value, content, preview, source, id, time FROM events WHERE id > ? ORDER BY id"
        with self.database.reading() as connection:
            return [Event(row[0], row[1], json.loads(row[2]), *row[3:]) for row in connection.execute(query, (after,))]

    def last_event_id(self) -> int:
        with self.database.reading() as connection:
            return int(connection.execute("SELECT max(id) FROM events").fetchone()[0] or 0)

    def append(self, events: Iterable[Event]) -> int:
        """Store all of the events or none, and return the last one's id."""
        now, last = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds"), 0
        with self.database.writing() as connection:
            for event in events:
                about = event.content, event.preview, event.source
                values = now, event.kind, event.row_id, json.dumps(event.value), *about
                last = (
                    connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0
                )
                connection.execute("DELETE FROM holds WHERE row_id = ?", (event.row_id,))
        return last

    def held(self, except_by: str | None = None) -> list[str]:
        query = "SELECT row_id FROM holds WHERE until > ? AND holder IS NOT ?"
        with self.database.reading() as connection:
            return [row_id for (row_id,) in connection.execute(query, (time.time(), except_by))]

    def hold(self, holder: str, row_ids: Iterable[str], seconds: float) -> None:
        """Keep others from being asked about these rows, in place of what the holder held before."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM holds WHERE holder = ? OR until <= ?", (holder, time.time()))
            holds = [(row_id, holder, time.time() + seconds) for row_id in row_ids]
            connection.executemany("INSERT OR REPLACE INTO holds VALUES (?, ?, ?)", holds)

    def release(self, row_ids: Iterable[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("DELETE FROM holds WHERE row_id = ?", [(row_id,) for row_id in row_ids])

    def mark_progress(self, questions: int, effort: float, errors: float, harm: float, stop: bool) -> None:
        """A point for the page's chart. `effort` and `harm` are in units of the mean prices."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM progress WHERE questions >= ?", (questions,))
            connection.execute("INSERT INTO progress VALUES (?, ?, ?, ?, ?)", (questions, effort, errors, harm, stop))

    def progress(self, questions: int, most: int = 300) -> list[dict[str, float]]:
        """Evenly spaced points up to so many questions, the last one, and the first at which the advice was to stop."""
        query = """SELECT * FROM progress WHERE questions <= :last AND (questions % :step = 0
            OR questions IN (SELECT min(questions) FROM progress WHERE stop UNION SELECT max(questions) FROM progress))
            ORDER BY questions"""
        with self.database.reading() as connection:
            points = connection.execute(query, {"last": questions, "step": 1 + questions // most})
            return [
                dict(zip(("questions", "effort", "errors", "harm", "stop"), point, strict=True)) for point in points
            ]
