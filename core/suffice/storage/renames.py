"""The renames in a job's log."""

from pathlib import Path

from suffice.storage.store import Store
from suffice.targets.renames import Rename, Renames


def stored_renames(store: Store) -> Renames:
    query = """SELECT renames.id, undos.id FROM events AS renames LEFT JOIN events AS undos
        ON undos.kind = 'undo' AND undos.value = CAST(renames.id AS TEXT) WHERE renames.kind = 'rename'"""
    with store.database.reading() as connection, store.explaining_damage():
        undone_by = dict(connection.execute(query))
        lines = [line for line in store.lines(min(undone_by) - 1) if line.id in undone_by] if undone_by else []
        facts = ((line.id, line.value["old"], line.value["new"], tuple(line.value["classes"])) for line in lines)
        return Renames(tuple(Rename(*each, undone_by[each[0]]) for each in facts))


def renames_at(job: Store | Path) -> Renames:
    """None, if there is no job yet."""
    if isinstance(job, Store):
        return stored_renames(job)
    if not job.exists():
        return Renames()
    store = Store(job)
    try:
        return stored_renames(store)
    finally:
        store.close()
