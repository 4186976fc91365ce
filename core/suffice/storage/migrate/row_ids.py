"""The step that needs the rows: the ids of format 1 give way to today's."""

import sqlite3
from collections.abc import Callable

import pandas as pd

from suffice.base.arrays import Ints
from suffice.storage.audits import fingerprints_of
from suffice.storage.identity import PREVIEW_COLUMNS, PREVIEW_LENGTH, Identity
from suffice.storage.row_ids import FORMAT_1, NO_ROW
from suffice.storage.snapshots import Lookalikes, unpacked
from suffice.storage.store import LogEntry, Store


def rewrite_ids(store: Store, identity: Identity) -> None:
    """An id whose row is missing stays, since the row may come back. The others remain as aliases, for sheets."""
    previews = {name: preview for name, preview in store.named_rows().items() if name.startswith(FORMAT_1)}
    if not previews:
        return
    rows = identity.find(list(previews))
    stored = store.snapshots()
    guessed = {
        name: snapshot
        for name in previews.keys() - rows.keys() - stored.keys()
        if (snapshot := _from_preview(previews[name], identity))
    }

    def change(connection: sqlite3.Connection) -> None:
        store.keep(guessed)
        aliases = [(name, identity.index.of(row)) for name, row in rows.items()]
        connection.executemany("INSERT OR REPLACE INTO aliases VALUES (?, ?)", aliases)
        unchanged = [line for line in store.lines(kinds=["answer"]) if _is_unchanged(line, rows, identity)]
        contents = [(f"{identity.contents[rows[line.row_id or '']]:016x}", line.id) for line in unchanged]
        connection.executemany("UPDATE events SET content = ? WHERE id = ?", contents)
        for table, column in (("events", "row_id"), ("holds", "row_id"), ("snapshots", "name")):
            connection.execute(
                f"""UPDATE OR REPLACE {table} SET {column} = (SELECT new FROM aliases WHERE old = {column})
                WHERE {column} IN (SELECT old FROM aliases)"""
            )

    if rows or guessed:
        store.database.upgrade(change)


def frozen_rows(event: LogEntry, store: Store, identity: Identity, fits: Callable[[Ints], bool]) -> Ints | None:
    """Format 1 kept the contents of answered rows only. If those are unchanged, all are watched from now on.

    `fits` says whether the model of that time gives the rows, as they are now, much the same labels.
    """
    if identity.former_ids is None:
        return None
    rows = identity.former_ids.index.positions(unpacked(event.value["rows"], "<u8"))
    if NO_ROW in rows:
        return None
    if identity.id_column is not None:
        latest = {line.row_id or "": line.content for line in store.lines(kinds=["answer"])}
        now = {name: f"{identity.contents[row]:016x}" for name, row in identity.find(list(latest)).items()}
        if not now.items() <= latest.items() or not fits(rows):
            return None
    store.keep_if_possible({f"audit {event.id}": fingerprints_of(rows, identity)})
    return rows


def _is_unchanged(answer: LogEntry, rows: dict[str, int], identity: Identity) -> bool:
    former = identity.former_ids
    if former is None or answer.row_id not in rows:
        return False
    return answer.content in [f"{each:016x}" for each in former.contents[former.rows == rows[answer.row_id]]]


def _from_preview(preview: str | None, identity: Identity) -> list[str] | None:
    """Format 1 has no snapshots, but the preview of a short row holds all of it."""
    texts = (preview or "").split(", ")
    if not preview or identity.lookalikes is None:
        return None
    if len(preview) >= PREVIEW_LENGTH or not len(texts) == identity.cells.shape[1] <= PREVIEW_COLUMNS:
        return None
    cells = pd.DataFrame([texts], columns=identity.cells.columns, dtype=object)[identity.lookalikes.names]
    return Lookalikes(cells, cells).snapshots([0])[0].stored()
