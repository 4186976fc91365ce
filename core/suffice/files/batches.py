"""Questions go out as a sheet or as Label Studio tasks."""

from pathlib import Path

import numpy as np

from suffice import Step
from suffice.api.review import Review
from suffice.files.blind_images import blind_copies
from suffice.files.export import write_rows
from suffice.files.job import FileJob
from suffice.files.overwriting import refuse_to_overwrite
from suffice.files.sheet_log import hand_out, name_of_sheet
from suffice.tables import label_studio
from suffice.tables.batches import is_for_label_studio
from suffice.tables.label_column import LABEL
from suffice.tables.sheets import BY, DOUBT, ROW, SUGGESTION, VOTES


def write_batch(job: FileJob, n: int, path: Path, by: str) -> tuple[Step, Path | None]:
    """Returns the questions, and for Label Studio the path of its labelling config."""
    refuse_to_overwrite(job, path, only_a_batch=True)
    job.commit_audit_steps()
    seen = job.last_event
    out, awaited = job.held(except_by=name_of_sheet(path)), set(job.holding_up())
    if awaited <= out:  # an audit waits for nothing but rows that are out
        out -= awaited & job.overdue()
    step = job.ask(n, out, by)
    step = step if step.rows else job.ask(n, (), by)  # rows that others have come only when no other row is left
    if not step.rows:
        return step, None
    ids, classes = [job.names.of(row) for row in step.rows], job.target.choices(job.classes)
    config, pile = None, job.pile
    job.store.keep(job.names.snapshots(step.rows))  # first, since a sheet is of no use unless its rows can be found
    images = blind_copies(pile, dict(zip(step.rows, ids, strict=True)), path.with_name(f"{path.stem}-images"))
    if is_for_label_studio(path):
        tasks = {name: pile.cells(row) | images[row] for name, row in zip(ids, step.rows, strict=True)}
        config = label_studio.write_tasks(path, tasks, classes if job.has_classes else None)
    else:
        copied = {
            name: np.array([images[row][name] for row in step.rows], dtype=object) for name in images[step.rows[0]]
        }
        added = copied | _to_fill_in(job, step.rows, by)
        write_rows(pile, np.array(step.rows), added, path, False, _choices(job), [*pile.telling_columns, *copied])
    hand_out(job, path, step.rows, by, seen)
    return step, config


def write_review(job: FileJob, n: int, path: Path, by: str) -> Review:
    refuse_to_overwrite(job, path, only_a_batch=True)
    seen = job.last_event
    review = job.review(n).with_slips(job.slips.among_answers())
    if rows := review.rows.tolist():
        job.store.keep(job.names.snapshots(rows))
        votes = [
            "; ".join(f"{job.shown_name(name)}: {job.target.show(label)}" for name, label in each)
            for each in review.votes
        ]
        added = {VOTES: np.array(votes, dtype=object)} if any(votes) else {}
        added |= {DOUBT: review.doubts.round(3), SUGGESTION: review.suggestions, **_to_fill_in(job, rows, by)}
        write_rows(job.pile, review.rows, added, path, False, _choices(job))
        hand_out(job, path, rows, by, seen, is_prompted=True)
    return review


def _choices(job: FileJob) -> dict[str, list[str]]:
    return {LABEL: job.target.choices(job.classes)} if job.has_classes else {}


def _to_fill_in(job: FileJob, rows: list[int], by: str) -> dict[str, np.ndarray]:
    signed = {BY: np.full(len(rows), by, dtype=object)} if by or not job.roster.trusts_strangers else {}
    ids = np.array([job.names.of(row) for row in rows], dtype=object)
    return {ROW: ids, **signed, LABEL: np.full(len(rows), "", dtype=object)}
