"""Makes or reopens the job that belongs to a file."""

import contextlib
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import attrs

from suffice.api.file_checks import checked_order, contradictions, refuse_gaps_as_class
from suffice.api.former_file import FORMER_SETTINGS, former_reading
from suffice.api.job import Job
from suffice.api.settings import Settings, merged
from suffice.api.source import Source
from suffice.engine.errors import InputError
from suffice.job.store import Store
from suffice.tables.batches import batch_if_any

# What another process may have changed since this one read the file.
_SET_ELSEWHERE = ("label_cost", "error_cost", "max_questions", "max_error_rate", "confidence_level", "exports")


class FileJob(Job):
    """A job on a file, which it only ever reads."""

    def __init__(self, source: Source, store: Store | Path) -> None:
        self.source = source
        labels = source.label_texts()
        refuse_gaps_as_class(source, labels)
        loop, identity = source.loop(labels), source.identity(labels)
        identity.index  # noqa: B018  (a bad id column must be refused before a job is made)
        with contextlib.ExitStack() as on_failure:
            # Only settings that work reach the job, or make one.
            store = store if isinstance(store, Store) else on_failure.enter_context(contextlib.closing(Store(store)))
            order = checked_order(source, loop, identity, store.settings().get("order"))
            if FORMER_SETTINGS in source.settings and not store.database.is_read_only:
                store.database.need_format(2)
            store.save_settings(
                {**source.settings, "config": loop._config.table, "columns": source.columns, "order": order}
            )
            super().__init__(store, loop, identity)
            on_failure.pop_all()
        for note in (*loop._notes_on_classes(), *contradictions(source, loop)):
            self.engine.pool.note(note)

    def reconfigured(self, changes: Settings) -> "FileJob":
        """The same open job under other settings, without reading the file again."""
        stored = {key: value for key, value in self.store.settings().items() if key in _SET_ELSEWHERE}
        for key in ("label_cost", "error_cost"):
            if isinstance(changes.get(key), str):
                changes = {**changes, key: self.source.table.find(changes[key])}
        return FileJob(attrs.evolve(self.source, settings={**self.source.settings, **stored, **changes}), self.store)


def _job_path(path: Path, given: Path | None) -> Path:
    whole = path.resolve() if path.name in ("", "..") else path
    return given or whole.with_name(f"{whole.name}.suffice")


def open_job(path: Path, job_path: Path | None, changes: Settings, create: bool) -> FileJob:
    """`changes` are the settings that the user gave now. They replace the stored ones and are stored in turn."""
    given_job, job_path = job_path, _job_path(path, job_path)
    stored: dict[str, Any] = {}
    is_of_format_1 = False
    if job_path.exists():
        with contextlib.closing(Store(job_path)) as store:
            stored, is_of_format_1 = store.settings(), store.database.version == 1
    elif not create and path.exists():
        if batch_if_any(path):
            raise InputError(f"{path} is a batch of questions. Name the data file first: suffice answer FILE {path}")
        raise InputError(f"There is no job {job_path} yet. Start one with: {command('label', path, given_job)}")
    settings = merged(stored, changes)
    try:
        source = Source.read(path, settings)
        source.columns  # noqa: B018
    except InputError:
        if not is_of_format_1 or (source := _as_begun_in_format_1(path, settings)) is None:  # type: ignore[assignment]
            raise
    return FileJob(source.say_notes(), job_path)


def command(name: str, path: Path, job_path: Path | None, *more: object) -> str:
    """A command that can be pasted into a shell."""
    words = ["suffice", name, path, *more, *(["--job", job_path] if job_path else [])]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(list(map(str, words)))


def _as_begun_in_format_1(path: Path, settings: Settings) -> Source | None:
    """For a file whose columns format 1 named otherwise: as it is read today if that can be, or else as then."""
    then = former_reading(path, settings)
    if then is None or not set(settings.get("columns") or [None]) <= set(then.cells.columns):
        return None
    for changes in ({}, then.choices):
        with contextlib.suppress(InputError):
            source = Source.read(path, {**settings, **changes, "columns": None, FORMER_SETTINGS: settings})
            return attrs.evolve(source, settings={**source.settings, "columns": source.columns})
    return None
