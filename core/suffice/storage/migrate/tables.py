"""The step that needs only the job file: settings, signatures and sheets move into the log."""

import collections
import contextlib
import datetime
import json
import shutil
import sqlite3
from pathlib import Path
from typing import Any

from suffice.base.progress import remark
from suffice.storage.database import SCHEMA_VERSION, create_tables
from suffice.storage.migrate.namesakes import renamed_people, told_apart
from suffice.storage.migrate.settings import migrated_settings
from suffice.storage.store import LogEntry, Store

_SHEET_SECONDS = 7 * 24 * 3600  # for so long those formats held a sheet's rows
_SHEET = "sheet "


def migrate(store: Store) -> None:
    database = store.database

    def change(connection: sqlite3.Connection) -> None:
        if (version := database.version) == SCHEMA_VERSION:  # another process came first
            return
        backup = None if database.is_in_memory else _backed_up(database.path, version)
        with store.explaining_damage():
            _to_format_3(store, connection, version)
        if backup:
            notes.append(f"The job is now of format {SCHEMA_VERSION}. {backup} keeps it as it was.")

    was_read_only = database.is_read_only
    notes = list[str]()
    database.upgrade(change)
    if database.is_in_memory and not was_read_only:
        notes = [f"The disk has no room to upgrade {database.path}, so it can only be read. Make room, and run again."]
    remark(*notes)


def _backed_up(path: Path, version: int) -> Path:
    """Call it with the job locked for writing."""
    backup = path.with_name(f"{path.name}.format-{version}.bak")
    draft = backup.with_name(f"{backup.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path)) as job, contextlib.closing(sqlite3.connect(draft)) as copy:
            shutil.copymode(path, draft)
            job.backup(copy)
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
    return backup


def _to_format_3(store: Store, connection: sqlite3.Connection, version: int) -> None:
    old = {key: json.loads(value) for key, value in connection.execute("SELECT key, value FROM settings")}
    holds = connection.execute("SELECT row_id, holder, until FROM holds").fetchall()
    connection.execute("DROP TABLE settings")
    connection.execute("DROP TABLE holds")
    connection.execute("ALTER TABLE events ADD COLUMN signature TEXT")
    create_tables(connection)
    _sign(connection)

    lines = store.lines()
    if names := told_apart(old, lines):
        old = renamed_people(connection, old, lines, names)
        lines = store.lines()
        remark(*(f"Another labeller's name is spelt like {name!r}, who is now {new!r}." for name, new in names.items()))
    has_old_ids = version == 1 or any(name.startswith("r") for name in [*store.named_rows(), *(h[0] for h in holds)])
    settings = migrated_settings(old, lines, store.notice("instructions"), has_old_ids)
    began = lines[0].time if lines else datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
    connection.execute(
        "INSERT INTO events (id, time, kind, value) VALUES (0, ?, 'setting', ?)", (began, json.dumps(settings))
    )
    store.append(_sheets(lines, holds))
    connection.executemany("INSERT INTO holds VALUES (?, ?, ?, 0, 0)", holds)

    connection.execute("DELETE FROM notices WHERE key IN ('instructions', 'status')")
    connection.execute("DELETE FROM cache")
    store.put_notice("order", old.get("order"))
    store.put_notice("written", list((old.get("exports") or {}).values()) or None)


def _sign(connection: sqlite3.Connection) -> None:
    connection.execute("CREATE TABLE IF NOT EXISTS signatures (id INTEGER PRIMARY KEY, value TEXT NOT NULL)")
    connection.execute(
        """UPDATE events SET signature = (SELECT value FROM signatures WHERE signatures.id = events.id)
        WHERE id IN (SELECT id FROM signatures)"""
    )
    connection.execute("DROP TABLE signatures")
    # Those formats never came back to a row that an audit skipped, and a finished audit must stay finished.
    for key, signature in connection.execute("SELECT id, signature FROM events WHERE kind = 'skip'").fetchall():
        final = json.dumps({**json.loads(signature or "{}"), "is_final": True})
        connection.execute("UPDATE events SET signature = ? WHERE id = ?", (final, key))


def _sheets(lines: list[LogEntry], holds: list[tuple[str, str, float]]) -> list[LogEntry]:
    """An event for each sheet that was taken or is still out, with where the log stood as far as that is known."""
    taken: dict[tuple[str, str], dict[str, Any]] = {}
    for line in lines:
        if line.kind == "answer" and (line.client or "").startswith(_SHEET):
            taken.setdefault((line.client or "", line.time), {"rows": [], "seen": line.id - 1})["rows"].append(
                line.row_id
            )
    out = collections.defaultdict(list)
    for row_id, holder, until in holds:
        if holder.startswith(_SHEET):
            out[holder].append((row_id, until - _SHEET_SECONDS))
    sheets = [LogEntry("sheet", value=value, client=client) for (client, _), value in taken.items()]
    for holder, rows in out.items():
        earlier = [line.id for line in lines if datetime.datetime.fromisoformat(line.time).timestamp() < rows[0][1]]
        value = {"rows": [row_id for row_id, _ in rows], "seen": max(earlier, default=0)}
        sheets.append(LogEntry("sheet", value=value, client=holder))
    return sheets
