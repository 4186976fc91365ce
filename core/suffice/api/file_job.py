"""Makes or reopens the job that belongs to a file."""

import contextlib
from pathlib import Path
from typing import Any

import attrs

from suffice.api.file_checks import checked_order, contradictions, refuse_gaps_as_class
from suffice.api.job import Job
from suffice.api.settings import Settings, merged
from suffice.api.source import Source
from suffice.engine.errors import InputError
from suffice.engine.labels import near_twins
from suffice.job.store import Store
from suffice.tables.batches import batch_if_any


class FileJob(Job):
    """A job on a file, which it only ever reads."""

    def __init__(self, source: Source, store: Store | Path) -> None:
        self.source = source
        labels = source.label_texts()
        refuse_gaps_as_class(source, labels)
        loop, identity = source.loop(labels), source.identity(labels)
        with contextlib.ExitStack() as on_failure:
            # Only settings that work reach the job, or make one.
            store = store if isinstance(store, Store) else on_failure.enter_context(contextlib.closing(Store(store)))
            order = checked_order(source, loop, identity, store.settings().get("order"))
            store.save_settings(
                {**source.settings, "config": loop._config.table, "columns": source.columns, "order": order}
            )
            super().__init__(store, loop, identity)
            on_failure.pop_all()
        for note in (*near_twins(loop.classes), *contradictions(source, loop)):
            self.engine.pool.note(note)

    def reconfigured(self, changes: Settings) -> "FileJob":
        """The same open job under other settings, without reading the file again."""
        for key in ("label_cost", "error_cost"):
            if isinstance(changes.get(key), str):
                changes = {**changes, key: self.source.table.find(changes[key])}
        return FileJob(attrs.evolve(self.source, settings={**self.source.settings, **changes}), self.store)


def _job_path(path: Path, given: Path | None) -> Path:
    whole = path.resolve() if path.name in ("", "..") else path
    return given or whole.with_name(f"{whole.name}.suffice")


def open_job(path: Path, job_path: Path | None, changes: Settings, create: bool) -> FileJob:
    """`changes` are the settings that the user gave now. They replace the stored ones and are stored in turn."""
    job_path = _job_path(path, job_path)
    stored: dict[str, Any] = {}
    if job_path.exists():
        with contextlib.closing(Store(job_path)) as store:
            stored = store.settings()
    elif not create and path.exists():
        if batch_if_any(path):
            raise InputError(f"{path} is a batch of questions. Name the data file first: suffice answer FILE {path}")
        raise InputError(f"There is no job {job_path} yet. Start one with: suffice label {path}")
    return FileJob(Source.read(path, merged(stored, changes)), job_path)
