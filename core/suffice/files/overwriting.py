"""Keeps an output from replacing a file that the job reads, or work that it does not have."""

import contextlib
import hashlib
import json
from pathlib import Path

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.files.taking import unsaved
from suffice.storage.database import StorageError
from suffice.tables.batches import LARGEST_BATCH, batch_if_any, looks_like_batch
from suffice.tables.cost_matrix import read_cost_matrix
from suffice.tables.label_column import CONFIDENCE, LABEL
from suffice.tables.read import read_table
from suffice.tables.table import Reading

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
    marks = _marks(path) if batch is None else None
    written = job.store.settings().get(_EXPORTS, [])
    if marks and marks not in written and any(marks[0] == each[0] for each in written):
        raise InputError(f"{path} was edited after it was exported. Remove it, or choose another --out.")


def remember_export(job: FileJob, path: Path) -> None:
    if marks := _marks(path):
        with contextlib.suppress(StorageError):
            earlier = [each for each in job.store.settings().get(_EXPORTS, []) if each != marks]
            job.store.save_settings({_EXPORTS: [*earlier, marks][-_REMEMBERED_EXPORTS:]})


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


def _marks(path: Path) -> list[str] | None:
    """One hash that tells which export a file is, and one that changes when a person edits its labels or columns."""
    with contextlib.suppress(InputError, KeyError):
        if path.stat().st_size < LARGEST_BATCH:
            table = read_table(path, Reading())
            numbers = table.texts(CONFIDENCE).str.replace(",", ".").str.rstrip("0").str.rstrip(".")
            facts = [sorted(numbers), [table.names, sorted(zip(numbers, table.texts(LABEL).str.lower(), strict=True))]]
            return [hashlib.blake2b(json.dumps(each).encode(), digest_size=8).hexdigest() for each in facts]
    return None
