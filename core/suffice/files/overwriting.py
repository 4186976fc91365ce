"""Keeps an output from replacing a file that the job reads, or work that it does not have."""

import contextlib
import hashlib
import json
from pathlib import Path

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.files.taking import unsaved
from suffice.storage.database import StorageError
from suffice.tables.batches import batch_if_any, is_for_label_studio, looks_like_batch
from suffice.tables.cost_matrix import read_cost_matrix
from suffice.tables.label_column import LABEL, SOURCE
from suffice.tables.read import read_table
from suffice.tables.sheets import ANNOTATION, BY, DOUBT, ROW, SUGGESTION, VOTES
from suffice.tables.table import Reading
from suffice.tables.write import WORKSHEET

_EXPORTS = "exports"
_REMEMBERED_EXPORTS = 20
_LARGEST_MATRIX = 1024**2


def refuse_to_overwrite(job: FileJob, path: Path, only_a_batch: bool = False) -> None:
    if not path.is_file() or not path.stat().st_size:
        return
    if what := _read_by(job, path):
        raise InputError(f"{path} is {what}, which is never overwritten. Choose another name.")
    batch = batch_if_any(path)
    if batch is None and only_a_batch:
        raise InputError(f"{path} exists and is no batch of questions. Remove it, or choose another --out.")
    if (waiting := unsaved(job, path, batch or [])) or (batch is None and looks_like_batch(path)):
        raise InputError(
            f"{path} holds {waiting or 'some'} answer(s) that the job does not have. Take them first with "
            "`suffice answer`, or choose another --out."
        )
    if batch is None:
        written = job.store.settings().get(_EXPORTS, {}).get(str(path.resolve()))
        is_edited = (
            written not in (None, _digest(path)) and {SOURCE, *job.pile.table.names[:1]} <= _columns(path).keys()
        )
        if is_edited:
            raise InputError(f"{path} was changed after it was exported. Remove it, or choose another --out.")
    elif not is_for_label_studio(path):
        ours = {*job.pile.table.names, ROW, LABEL, BY, DOUBT, SUGGESTION, VOTES}
        added = [
            name for name, is_filled in _columns(path).items() if is_filled and name.removesuffix("_before") not in ours
        ]
        if added and ANNOTATION not in added:
            raise InputError(f"{path} has your own column {added[0]!r}. Remove the file, or choose another --out.")


def remember_export(job: FileJob, path: Path) -> None:
    with contextlib.suppress(StorageError):
        earlier = list(job.store.settings().get(_EXPORTS, {}).items())[-_REMEMBERED_EXPORTS:]
        job.store.save_settings({_EXPORTS: dict(earlier) | {str(path.resolve()): _digest(path)}})


def _read_by(job: FileJob, path: Path) -> str | None:
    config = job.pile.settings["config"]
    for other, what in ((job.pile.path, "the input file"), (job.store.database.path, "the job")):
        if path.samefile(other):
            return what
    if Path(f"{path}.suffice").exists():
        return "the input file of another job"
    model = config.get("features", {}).get("model") if isinstance(config.get("features"), dict) else None
    if json.dumps(str(path.resolve())) in json.dumps(config, default=str) or (
        model and path.resolve().is_relative_to(model)
    ):
        return "a file that the job's config names"
    if job.pile.settings.get("cost_matrix") and path.stat().st_size < _LARGEST_MATRIX:
        with contextlib.suppress(InputError):  # known by its content, since it may have moved
            read_cost_matrix(path)
            return "a cost matrix"
    return None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()[:16]


def _columns(path: Path) -> dict[str, bool]:
    """Each column of a file, and whether anything is written in it."""
    for reading in (Reading(sheet=WORKSHEET), Reading()):
        with contextlib.suppress(InputError):
            table = read_table(path, reading)
            return {name: bool((table.texts(name) != "").any()) for name in table.names}
    return {}
