"""Makes or reopens the job that belongs to a file."""

import contextlib
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.api.loop import Loop
from suffice.api.session import Identity, Session
from suffice.api.source import Settings, Source, near_twins
from suffice.engine.errors import InputError, listing
from suffice.job.store import Job
from suffice.registry.config import read_config
from suffice.tables.label_studio import read_tasks
from suffice.tables.numbers import GAPS
from suffice.tables.sheets import Filled, read_sheet

_LARGEST_BATCH = 20 * 1024**2


class FileJob(Session):
    """A session on a file, which it only ever reads."""

    def __init__(self, source: Source, job: Job | Path) -> None:
        self.source = source
        labels = source.label_texts()
        _refuse_gaps_as_class(source, labels)
        loop, identity = source.loop(labels), source.identity(labels)
        with contextlib.ExitStack() as on_failure:
            # Only settings that work reach the job, or make one.
            job = job if isinstance(job, Job) else on_failure.enter_context(contextlib.closing(Job(job)))
            order = _checked_order(source, loop, identity, job.settings().get("order"))
            job.save_settings(
                {**source.settings, "config": loop._config.table, "columns": source.columns, "order": order}
            )
            super().__init__(job, loop, identity)
            on_failure.pop_all()
        for note in (*near_twins(loop.classes), *_contradictions(source, loop)):
            self.engine.pool.note(note)

    def __enter__(self) -> "FileJob":
        return self

    def reconfigured(self, changes: Settings) -> "FileJob":
        """The same open job under other settings, without reading the file again."""
        for key in ("label_cost", "error_cost"):
            if isinstance(changes.get(key), str):
                changes = {**changes, key: self.source.table.find(changes[key])}
        return FileJob(attrs.evolve(self.source, settings={**self.source.settings, **changes}), self.job)

    def check_target(self, path: Path) -> None:
        """Refuse to write over the input, the job, or a sheet whose answers the job does not have."""
        for precious, what in ((self.source.path, "the input file"), (self.job.database.path, "the job")):
            if path.exists() and path.samefile(precious):
                raise InputError(f"{path} is {what}, which is never overwritten. Choose another name.")
        answered = {event.row_id for event in self.job.events() if event.kind == "answer"}
        if waiting := sum(each.label is not None and each.row_id not in answered for each in _batch_if_any(path)):
            raise InputError(
                f"{path} holds {waiting:,} answer(s) that the job does not have. Take them first with "
                "`suffice answer`, or choose another --out."
            )


def read_batch(path: Path) -> list[Filled]:
    return read_tasks(path) if path.suffix.lower() == ".json" else read_sheet(path)


def _batch_if_any(path: Path) -> list[Filled]:
    try:
        return read_batch(path) if path.is_file() and path.stat().st_size < _LARGEST_BATCH else []
    except InputError:
        return []


def job_path_for(path: Path, given: Path | None) -> Path:
    whole = path.resolve() if path.name in ("", "..") else path
    return given or whole.with_name(f"{whole.name}.suffice")


def open_job(path: Path, job_path: Path | None, changes: Settings, create: bool) -> FileJob:
    """`changes` are the settings that the user gave now. They replace the stored ones and are stored in turn."""
    job_path = job_path_for(path, job_path)
    stored: dict[str, Any] = {}
    if job_path.exists():
        with contextlib.closing(Job(job_path)) as job:
            stored = job.settings()
    elif not create and path.exists():
        if _batch_if_any(path):
            raise InputError(f"{path} is a batch of questions. Name the data file first: suffice answer FILE {path}")
        raise InputError(f"There is no job {job_path} yet. Start one with: suffice label {path}")
    return FileJob(Source.read(path, merged(stored, changes)), job_path)


def merged(stored: Settings, changes: Settings) -> dict[str, Any]:
    """`strategy`, `features` and `model` change one key of the config."""
    settings = {**stored, **changes}
    for key, flag in (("id_column", "--id-column"), ("label_column", "--label-column")):
        before, now = stored.get(key), changes.get(key)
        changes_rows = key == "id_column" or now in stored.get("columns", ())
        if "columns" in stored and now is not None and changes_rows and (before or "").casefold() != now.casefold():
            raise InputError(
                f"{flag} would change how the job knows its rows. Leave it out, or start another job with --job."
            )
    if "kinds" in stored and "kinds" in changes:
        settings["kinds"] = {**stored["kinds"], **changes["kinds"]}
    config = read_config(settings.get("config"))
    if strategy := settings.pop("strategy", None):
        if "config" not in changes and config.get("utility", {}).get("name") != strategy:
            # As on a new job: the strategy brings the preset that it was made for.
            config = {key: value for key, value in config.items() if key == "features"}
        config["utility"] = strategy
    if features := settings.pop("features", None):
        config["features"] = features
    if model := settings.pop("model", None):
        table = config.get("features", {})
        if not table:
            raise InputError("--model needs features that use one. Add --features embedding.")
        table = {"name": table} if isinstance(table, str) else table
        config["features"] = {**table, "model": str(Path(model).resolve()) if Path(model).is_dir() else model}
    return settings | {"config": config}


def _checked_order(source: Source, loop: Loop, identity: Identity, before: list[str] | None) -> list[str] | None:
    """Features that are matched to rows by position would silently go wrong if only the rows were re-sorted."""
    if not loop._encoding.by_position:
        return None
    features, ids = loop._encoding.matrix, identity.ids.numbers
    now = [hashlib.blake2b(each.tobytes(), digest_size=8).hexdigest() for each in (features, ids, np.sort(ids))]
    if before is not None and before[0] == now[0] and before[1] != now[1] and before[2] == now[2]:
        raise InputError(f"The rows of {source.path} are in a new order and their vectors are not. Sort both alike.")
    return now


def _refuse_gaps_as_class(source: Source, labels: Sequence[str | None]) -> None:
    doubtful = [label for label in dict.fromkeys(labels) if label is not None and label.strip().lower() in GAPS]
    if doubtful and None not in labels and not source.settings.get("classes"):
        raise InputError(
            f"In the column {source.settings['label_column']!r}, {doubtful[0]!r} may be a class or mark a missing "
            "label. Name the real classes with --classes."
        )


def _contradictions(source: Source, loop: Loop) -> list[str]:
    given = pd.Series(loop._engine.history.given, dtype=object)
    if given.empty:
        return []
    groups = loop._engine.pool.groups[given.index]
    clashing = given[given.groupby(groups).transform("nunique") > 1]
    if clashing.empty:
        return []
    rows = listing(source.table.cells.index[clashing.index])
    return [f"Identical rows have different starting labels: rows {rows}. All are kept; check them."]
