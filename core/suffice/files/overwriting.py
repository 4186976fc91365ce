"""Keeps an output from replacing a file that the job reads, or work that it does not have."""

import contextlib
import json
from pathlib import Path

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.files.taking import unsaved
from suffice.storage.database import StorageError
from suffice.tables.batches import batch_if_any, is_for_label_studio, looks_like_batch
from suffice.tables.cost_matrix import read_cost_matrix
from suffice.tables.label_column import LABEL
from suffice.tables.read import read_table
from suffice.tables.sheets import ANNOTATION, BY, DOUBT, ROW, SUGGESTION, VOTES
from suffice.tables.table import Reading
from suffice.tables.write import WORKSHEET
from suffice.tables.written import digest_of, refuse_if_edited, remember_written

_WRITTEN = "written"
_MOST_REMEMBERED = 200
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
        refuse_if_edited(path, job.store.notice(_WRITTEN) or ())
    elif not is_for_label_studio(path):
        ours = {*job.pile.table.names, ROW, LABEL, BY, DOUBT, SUGGESTION, VOTES}
        added = [
            name for name, is_filled in _columns(path).items() if is_filled and name.removesuffix("_before") not in ours
        ]
        if added and ANNOTATION not in added:
            raise InputError(f"{path} has your own column {added[0]!r}. Remove the file, or choose another --out.")


def remember_output(job: FileJob, path: Path) -> None:
    """With the job too, since it may move to another machine."""
    remember_written(digest := digest_of(path))
    with contextlib.suppress(StorageError), job.store.database.writing():
        earlier = [each for each in job.store.notice(_WRITTEN) or () if each != digest]
        job.store.put_notice(_WRITTEN, [*earlier[-_MOST_REMEMBERED:], digest])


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


def _columns(path: Path) -> dict[str, bool]:
    """Each column of a file, and whether anything is written in it."""
    for reading in (Reading(sheet=WORKSHEET), Reading()):
        with contextlib.suppress(InputError):
            table = read_table(path, reading)
            return {name: bool((table.texts(name) != "").any()) for name in table.names}
    return {}
