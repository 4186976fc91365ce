"""Questions go out as a sheet or as Label Studio tasks."""

from pathlib import Path

import numpy as np

from suffice import Step
from suffice.api.review import Review
from suffice.files.export import write_rows
from suffice.files.job import FileJob
from suffice.files.overwriting import refuse_to_overwrite
from suffice.files.taking import HOLD_SECONDS, name_of_sheet
from suffice.tables import label_studio
from suffice.tables.batches import is_for_label_studio
from suffice.tables.label_column import LABEL
from suffice.tables.sheets import BY, DOUBT, ROW, SUGGESTION, VOTES


def write_batch(job: FileJob, n: int, path: Path, by: str) -> tuple[Step, Path | None]:
    """Returns the questions, and for Label Studio the path of its labelling config."""
    refuse_to_overwrite(job, path, only_a_batch=True)
    holder = name_of_sheet(path)
    job.commit_audit_steps()
    step = job.ask(n, job.held(except_by=holder), by)
    step = step if step.rows else job.ask(n, (), by)  # rows that others have come only when no other row is left
    if not step.rows:
        return step, None
    ids, classes = [job.names.of(row) for row in step.rows], job.target.choices(job.classes)
    config = None
    job.remember(step.rows)  # first, since a sheet is of no use unless its rows can be found again
    if is_for_label_studio(path):
        config = label_studio.write_tasks(
            path, dict(zip(ids, map(job.pile.cells, step.rows), strict=True)), classes if job.has_classes else None
        )
    else:
        added = _to_fill_in(job, step.rows, by)
        write_rows(job.pile, np.array(step.rows), added, path, False, _choices(job), job.pile.telling_columns)
    job.hold(holder, step.rows, HOLD_SECONDS)
    return step, config


def write_review(job: FileJob, n: int, path: Path, by: str) -> Review:
    refuse_to_overwrite(job, path, only_a_batch=True)
    review = job.review(n)
    if rows := review.rows.tolist():
        job.remember(rows)
        votes = [
            "; ".join(f"{name or 'unnamed'}: {job.target.show(label)}" for name, label in each) for each in review.votes
        ]
        added = {VOTES: np.array(votes, dtype=object)} if any(votes) else {}
        added |= {DOUBT: review.doubts.round(3), SUGGESTION: review.suggestions, **_to_fill_in(job, rows, by)}
        write_rows(job.pile, review.rows, added, path, False, _choices(job))
        job.hold(name_of_sheet(path), rows, HOLD_SECONDS)
    return review


def _choices(job: FileJob) -> dict[str, list[str]]:
    return {LABEL: job.target.choices(job.classes)} if job.has_classes else {}


def _to_fill_in(job: FileJob, rows: list[int], by: str) -> dict[str, np.ndarray]:
    signed = {BY: np.full(len(rows), by, dtype=object)} if by or not job.roster.trusts_strangers else {}
    ids = np.array([job.names.of(row) for row in rows], dtype=object)
    return {ROW: ids, **signed, LABEL: np.full(len(rows), "", dtype=object)}
