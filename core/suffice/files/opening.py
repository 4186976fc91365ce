"""Makes or reopens the job that belongs to a file."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from suffice.base.errors import InputError
from suffice.files.former_file import FORMER_SETTINGS, former_reading
from suffice.files.job import FileJob
from suffice.files.pile import Pile
from suffice.files.settings import Settings, for_another_target, merged
from suffice.storage.renames import renames_at
from suffice.storage.saved_status import job_path_of
from suffice.storage.store import has_events, stored_settings
from suffice.tables.batches import batch_if_any


def open_job(path: Path, job_path: Path | None, changes: Settings, create: bool) -> FileJob:
    """`changes` are the settings that the user gave now. They replace the stored ones and are stored in turn."""
    given_job, job_path = job_path, job_path_of(path, job_path)
    stored, version = stored_settings(job_path)
    if not version and not create and path.exists():
        if batch_if_any(path):
            raise InputError(f"{path} is a batch of questions. Name the data file first: suffice answer FILE {path}")
        raise _no_job(path, given_job)
    if version and changes.get("tolerance") is not None and stored.get("tolerance") is None:
        stored = for_another_target(stored | {"tolerance": changes["tolerance"]}, has_events(job_path))
        changes = {"classes": None, "cost_matrix": None, **changes}
    settings = merged(stored, renames_at(job_path).with_first_names(changes, stored))
    try:
        pile = Pile.read(path, settings).with_columns()
    except InputError as error:
        if (former := _as_begun_in_format_1(path, settings) if version == 1 else None) is None:
            if not create and " --" in str(error):  # this command has no such flag
                raise InputError(f"{error} Give flags once to: {command('label', path, given_job)}") from error
            raise
        pile = former
    return FileJob(pile.say_notes(), job_path)


def existing_job_path(path: Path, given: Path | None) -> Path:
    if not stored_settings(job_path := job_path_of(path, given))[1]:
        raise _no_job(path, given)
    return job_path


def _no_job(path: Path, given: Path | None) -> InputError:
    return InputError(
        f"There is no job {job_path_of(path, given)} yet. Start one with: {command('label', path, given)}"
    )


@contextlib.contextmanager
def rehearsal(path: Path, job_path: Path | None, is_wanted: bool) -> Iterator[Path | None]:
    """The path of a copy of the job, for a command that must leave no trace."""
    if not is_wanted:
        yield job_path
        return
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{job_path_of(path, job_path)}{suffix}", Path(folder, f"job{suffix}"))
        yield Path(folder, "job")


def command(name: str, path: Path, job_path: Path | None, *more: object) -> str:
    """A command that can be pasted into a shell."""
    words = ["suffice", name, path, *more, *(["--job", job_path] if job_path else [])]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(list(map(str, words)))


def _as_begun_in_format_1(path: Path, settings: Settings) -> Pile | None:
    """For a file whose columns format 1 named otherwise: as it is read today if that can be, or else as then."""
    then = former_reading(path, settings)
    if then is None or not set(settings.get("columns") or [None]) <= set(then.cells.columns):
        return None
    for changes in ({}, then.choices):
        with contextlib.suppress(InputError):
            return Pile.read(path, {**settings, **changes, "columns": None, FORMER_SETTINGS: settings}).with_columns()
    return None
