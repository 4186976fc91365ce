"""Questions go out as a sheet or as Label Studio tasks, and answers come back."""

import hashlib
import json
from pathlib import Path

import attrs
import numpy as np

from suffice.api.export import refuse_to_overwrite, write_rows
from suffice.api.file_job import FileJob
from suffice.engine.errors import InputError, unknown
from suffice.engine.history import Entry
from suffice.engine.labels import near_twins
from suffice.engine.values import Step
from suffice.tables import label_studio
from suffice.tables.batches import is_for_label_studio, read_batch
from suffice.tables.sheets import LABEL, ROW, Filled

_HOLD_SECONDS = 7 * 24 * 3600


@attrs.frozen
class Taken:
    new: int
    corrected: int
    unchanged: int
    empty: int


def write_batch(job: FileJob, n: int, path: Path) -> tuple[Step, Path | None]:
    """Returns the questions, and for Label Studio the path of its labelling config."""
    refuse_to_overwrite(job, path, only_a_batch=True)
    holder = f"sheet {path.resolve()}"
    job.commit_audit_steps()
    step = job.ask(n, holder)
    if not step.rows:
        return step, None
    ids, classes = [job.identity.ids.of(row) for row in step.rows], [str(name) for name in job.loop.classes]
    config = None
    if is_for_label_studio(path):
        config = label_studio.write_tasks(path, dict(zip(ids, map(job.source.cells, step.rows), strict=True)), classes)
    else:
        added = {ROW: np.array(ids, dtype=object), LABEL: np.full(len(ids), "", dtype=object)}
        write_rows(job.source, np.array(step.rows), added, path, verbatim=False, choices={LABEL: classes})
    job.hold(holder, step.rows, _HOLD_SECONDS)
    return step, config


def take_batch(job: FileJob, path: Path, new_classes: bool = False) -> Taken:
    """Take every answer, or else none."""
    filled = read_batch(path)
    entries = _entries(job, filled, new_classes)
    pairs = sorted((job.identity.ids.of(entry.row), str(entry.label)) for entry in entries)
    source = f"sheet {hashlib.blake2b(json.dumps(pairs).encode(), digest_size=8).hexdigest()}"
    with job.store.database.writing():
        fresh = _not_yet_taken(job, entries, source)
        known = job.engine.history.labels
        corrected, skips = sum(entry.row in known for entry in fresh), sum(entry.label is None for entry in fresh)
        if fresh:
            job.record(fresh, source)
        job.store.release(each.row_id for each in filled)
    job.sync()
    for note in near_twins(job.loop.classes):
        job.engine.pool.note(note)
    answered = sum(entry.label is not None for entry in entries)
    return Taken(len(fresh) - skips - corrected, corrected, answered - len(fresh) + skips, len(filled) - answered)


def _entries(job: FileJob, filled: list[Filled], new_classes: bool) -> list[Entry]:
    classes, entries = {str(name): name for name in job.loop.classes}, dict[int, Entry]()
    closed = bool(job.engine.history.declared) and not new_classes
    for each, row in zip(filled, job.identity.ids.find(each.row_id.lower() for each in filled), strict=True):
        if each.label is None and not each.skipped:
            continue
        try:
            if row is None:
                raise InputError(f"{each.row_id!r} is no row of {job.source.path}. Was the row or its {ROW} edited?")
            if each.label is None:
                entries.setdefault(row, Entry(row, None))
                continue
            name = _class_meant(each.label, list(classes))
            if name is None and closed:
                raise InputError(f"{unknown('class', each.label, classes)} To add it, pass --new-classes.")
            entry = job.loop._answer(row, each.label if name is None else classes[name])
            if entries.setdefault(row, entry).label != entry.label:
                raise InputError(f"This row is {entries[row].label!r} further up and {entry.label!r} here. Keep one.")
        except InputError as error:
            raise InputError(f"{each.where}: {error} Nothing was taken.") from error
    return list(entries.values())


def _class_meant(text: str, classes: list[str]) -> str | None:
    """Forgives what typing and spreadsheets do: case, spaces, a guarding apostrophe, 007 turned into 7."""

    def loosely(name: str) -> object:
        name = " ".join(name.removeprefix("'").split()).casefold()
        return (name.lstrip("0") or "0") if name.isdecimal() else name

    alike = [name for name in classes if loosely(name) == loosely(text)]
    return text if text in classes else alike[0] if len(alike) == 1 else None


def _not_yet_taken(job: FileJob, entries: list[Entry], source: str) -> list[Entry]:
    """An old sheet must not bring back an answer that has been corrected or undone since."""
    job.sync()
    from_sheets = [event for event in job.store.events() if (event.source or "").startswith("sheet")]
    if any(event.source == source for event in from_sheets):
        return []
    taken, history = {event.row_id: event.value for event in from_sheets}, job.engine.history

    def is_new(entry: Entry) -> bool:
        if entry.label is None:
            return entry.row not in history.labels and entry.row not in history.skipped
        return entry.label not in (history.labels.get(entry.row), taken.get(job.identity.ids.of(entry.row)))

    return list(filter(is_new, entries))
