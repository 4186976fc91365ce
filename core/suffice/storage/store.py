"""What a job holds: settings, a log of events that only grows, and rows that are out for labelling."""

import contextlib
import datetime
import json
import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from suffice.base.errors import SufficeError
from suffice.storage.database import NOTICES, RANGES, SIGNATURES, SNAPSHOTS, Database, StorageError


@attrs.frozen
class Line:
    """An event as it is stored.

    `value` is an answer's label, the id of the event that an undo takes back, an audit's labels or its size.
    """

    kind: Literal["answer", "skip", "undo", "freeze", "sample", "guess", "rename"]
    row_id: str | None = None
    value: Any = None
    content: str | None = None  # a hash of the row as it was when answered
    preview: str | None = None
    seat: str | None = None  # stored as `source`
    id: int = 0
    time: str = ""
    signature: dict[str, Any] = attrs.field(factory=dict)

    @property
    def labeller(self) -> str:
        return str(self.signature.get("labeller", ""))


# The kinds of event, and what each one's value may be.
KINDS: dict[str, Any] = {
    "answer": str | int | float,
    "skip": type(None),
    "undo": int,
    "freeze": dict,
    "sample": int,
    "guess": str | int | float | None,
    "rename": dict,
}
# What an answer or a skip may say of who gave it, and how.
SIGNATURE: dict[str, Any] = {
    "labeller": str,
    "member": str,
    "confidence": float,
    "turn": int,
    "is_prompted": bool,
    "is_picked": bool,
}
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("config", "kinds", "cost_matrix", "exports"), dict),
    **dict.fromkeys(("columns", "classes", "order", "labellers", "trust", "guess", "guess_confidence"), list),
    **dict.fromkeys(("label_column", "id_column", "encoding", "delimiter", "decimal", "dates", "sheet"), str),
    "header_row": int,
}
# A release that passed over these would take votes for labels, or spend too much.
_NEW_IN_FORMAT_2 = ("labellers", "fallible", "guess", "max_cost", "tolerance")


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    @contextlib.contextmanager
    def explaining_damage(self) -> Iterator[None]:
        """Around whatever unpacks stored values."""
        try:
            yield
        except SufficeError:
            raise
        except (ValueError, TypeError, LookupError, zlib.error) as error:
            raise StorageError(
                f"The job {self.database.path} is damaged ({error}). It was not changed. Restore it from a copy, or "
                "mend it with an SQLite editor."
            ) from error

    def close(self) -> None:
        self.database.close()

    def settings(self) -> dict[str, Any]:
        with self.database.reading() as connection, self.explaining_damage():
            settings = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM settings")}
            for key in (key for key, kind in _SETTINGS.items() if not isinstance(settings.get(key), kind | None)):
                raise ValueError(f"the setting {key!r} has no valid value")
            return settings

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        stored = self.settings()
        changed = [(key, json.dumps(value)) for key, value in settings.items() if stored.get(key) != value]
        if changed and not self.database.is_read_only:
            with self.database.writing() as connection:
                if any(settings.get(key) for key in _NEW_IN_FORMAT_2):
                    self.database.need_format(2)
                connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", changed)

    def notice(self, key: str) -> Any:
        """What the job keeps that has no bearing on its labels, such as its page's address."""
        with self.database.reading() as connection, self.explaining_damage():
            found = self.has_table("notices") and connection.execute("SELECT value FROM notices WHERE key = ?", (key,))
            return next((json.loads(value) for (value,) in found or ()), None)

    def put_notice(self, key: str, value: Any) -> None:
        if self.notice(key) != value:
            with self.database.writing() as connection:
                connection.execute(NOTICES)
                connection.execute(
                    "INSERT OR REPLACE INTO notices VALUES (?, ?)", (key, json.dumps(value, default=str))
                )

    def lines(self, after: int = 0, are_guesses: bool = False) -> list[Line]:
        """The guesses, or all other events. One of a kind that this release does not know comes without its value."""
        wanted = "events.id > ? AND (kind = 'guess') = ?"
        query = f"SELECT kind, row_id, value, content, preview, source, id, time FROM events WHERE {wanted} ORDER BY id"
        with self.database.reading() as connection, self.explaining_damage():
            rows = connection.execute(query, (after, are_guesses)).fetchall()
            is_signed = rows and self.has_table("signatures")
            signed = (
                connection.execute(
                    f"SELECT id, signatures.value FROM signatures JOIN events USING (id) WHERE {wanted}",
                    (after, are_guesses),
                )
                if is_signed
                else ()
            )
            signatures = {key: _signature(key, text) for key, text in signed}
            return [
                Line(kind, row_id, _value(key, kind, value), content, preview, seat, key, at, signatures.get(key, {}))
                for kind, row_id, value, content, preview, seat, key, at in rows
            ]

    def named_rows(self) -> dict[str, str | None]:
        """The id of every row that the log or a hold names, with its preview if it has one."""
        query = """SELECT row_id, max(preview) FROM (SELECT row_id, preview, id FROM events WHERE row_id IS NOT NULL
            UNION ALL SELECT row_id, NULL, 1e18 FROM holds) GROUP BY row_id ORDER BY min(id)"""
        with self.database.reading() as connection:
            return dict(connection.execute(query))

    def snapshots(self) -> dict[str, Any]:
        with self.database.reading() as connection, self.explaining_damage():
            if not self.has_table("snapshots"):
                return {}
            return {name: json.loads(value) for name, value in connection.execute("SELECT name, value FROM snapshots")}

    def keep(self, snapshots: Mapping[str, Any]) -> None:
        if snapshots:
            with self.database.writing() as connection:
                connection.execute(SNAPSHOTS)
                rows = [(name, json.dumps(value)) for name, value in snapshots.items()]
                connection.executemany("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", rows)

    def keep_if_possible(self, snapshots: Mapping[str, Any]) -> None:
        """For a command that only reads, and so must work on a disk that is full or read-only."""
        with contextlib.suppress(StorageError):
            self.keep(snapshots)

    def append(self, events: Iterable[Line]) -> int:
        """Store all of the events or none, and return the last one's id."""
        now, last = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds"), 0
        with self.database.writing() as connection:
            self.database.need_format(2)
            for event in events:
                about = event.content, event.preview, event.seat
                values = now, event.kind, event.row_id, json.dumps(event.value), *about
                last = (
                    connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0
                )
                if event.signature:
                    connection.execute(SIGNATURES)
                    connection.execute("INSERT INTO signatures VALUES (?, ?)", (last, json.dumps(event.signature)))
                if event.kind != "guess":
                    connection.execute("DELETE FROM holds WHERE row_id = ?", (event.row_id,))
        return last

    def holds(self) -> dict[str, str]:
        """Who has each row that is out."""
        with self.database.reading() as connection:
            holds = connection.execute("SELECT row_id, holder FROM holds WHERE until > ?", (time.time(),)).fetchall()
        return {row_id: holder for row_id, holder in holds if not _has_ended(holder)}

    def last_event_before_hold(self, row_id: str, seconds: float) -> int | None:
        """Where the log stood when a row went out for so many seconds. None if it is not out."""
        query = """SELECT (SELECT coalesce(max(id), 0) FROM events WHERE kind IN ('rename', 'undo')
            AND (julianday(time) - julianday('1970-01-01')) * 86400 < until - ?) FROM holds WHERE row_id = ?"""
        with self.database.reading() as connection:
            return next((int(key) for (key,) in connection.execute(query, (seconds, row_id))), None)

    def hold(self, holder: str, row_ids: Iterable[str], seconds: float) -> None:
        """Keep others from being asked about these rows, in place of what the holder held before."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM holds WHERE holder = ? OR until <= ?", (holder, time.time()))
            holds = [(row_id, holder, time.time() + seconds) for row_id in row_ids]
            connection.executemany("INSERT OR REPLACE INTO holds VALUES (?, ?, ?)", holds)

    def release(self, row_ids: Iterable[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("DELETE FROM holds WHERE row_id = ?", [(row_id,) for row_id in row_ids])

    def mark_progress(
        self, questions: int, effort: float, errors: float, harm: float, stop: bool, interval: tuple[int, int]
    ) -> None:
        """A point for the page's chart. `effort` and `harm` are in units of the mean prices."""
        with self.database.writing() as connection:
            connection.execute(RANGES)
            connection.execute("DELETE FROM progress WHERE questions >= ?", (questions,))
            connection.execute("INSERT INTO progress VALUES (?, ?, ?, ?, ?)", (questions, effort, errors, harm, stop))
            connection.execute("INSERT OR REPLACE INTO ranges VALUES (?, ?, ?)", (questions, *interval))

    def progress(self, questions: int, most: int = 300) -> list[dict[str, float]]:
        """Evenly spaced points up to so many questions, the last one, and the first at which the advice was to stop."""
        points = "progress LEFT JOIN ranges USING (questions)" if self.has_table("ranges") else "progress"
        query = f"""SELECT * FROM {points} WHERE questions <= :last AND (questions % :step = 0
            OR questions IN (SELECT min(questions) FROM progress WHERE stop UNION SELECT max(questions) FROM progress))
            ORDER BY questions"""
        with self.database.reading() as connection:
            found = connection.execute(query, {"last": questions, "step": 1 + questions // most})
            return [
                dict(zip((column[0] for column in found.description), point, strict=True)) for point in found.fetchall()
            ]

    def has_table(self, name: str) -> bool:
        with self.database.reading() as connection:
            return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _value(event_id: int, kind: str, text: str | None) -> Any:
    if kind not in KINDS:
        return None
    with contextlib.suppress(ValueError, TypeError):
        if isinstance(value := json.loads(text or ""), KINDS[kind]):
            return value
    raise ValueError(f"event {event_id} has no valid value")


def _signature(event_id: int, text: str) -> dict[str, Any]:
    found = json.loads(text)
    if not isinstance(found, dict) or not all(isinstance(each, SIGNATURE.get(key, ())) for key, each in found.items()):
        raise ValueError(f"event {event_id} has no valid signature")
    return found


def stored_settings(path: Path) -> tuple[dict[str, Any], int]:
    """With the job's format. Nothing, if there is no job yet."""
    if not path.exists():
        return {}, 0
    with contextlib.closing(Store(path)) as store:
        return store.settings(), store.database.version


def has_events(path: Path) -> bool:
    with contextlib.closing(Store(path)) as store, store.database.reading() as connection:
        return bool(connection.execute("SELECT 1 FROM events LIMIT 1").fetchone())


def _has_ended(holder: str) -> bool:
    """The rows of a terminal are free again as soon as its process ends, however it ends."""
    if (found := re.match(r"process (\d+) ", holder)) and os.name == "posix":  # on Windows this would kill it
        try:
            os.kill(int(found[1]), 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False
