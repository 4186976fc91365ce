"""Questions go out as a sheet or as Label Studio tasks."""

from pathlib import Path

import numpy as np

from suffice import Step
from suffice.files.export import write_rows
from suffice.files.job import FileJob
from suffice.files.overwriting import refuse_to_overwrite
from suffice.files.taking import name_of_sheet
from suffice.tables import label_studio
from suffice.tables.batches import is_for_label_studio
from suffice.tables.label_column import LABEL
from suffice.tables.sheets import ROW

_HOLD_SECONDS = 7 * 24 * 3600


def write_batch(job: FileJob, n: int, path: Path) -> tuple[Step, Path | None]:
    """Returns the questions, and for Label Studio the path of its labelling config."""
    refuse_to_overwrite(job, path, only_a_batch=True)
    holder = name_of_sheet(path)
    job.commit_audit_steps()
    step = job.ask(n, job.held(except_by=holder))
    step = step if step.rows else job.ask(n)  # rows that others have come only when no other row is left
    if not step.rows:
        return step, None
    ids, classes = [job.names.of(row) for row in step.rows], job.target.choices(job.classes)
    config = None
    job.remember(step.rows)  # first, since a sheet is of no use unless its rows can be found again
    if is_for_label_studio(path):
        config = label_studio.write_tasks(path, dict(zip(ids, map(job.pile.cells, step.rows), strict=True)), classes)
    else:
        added = {ROW: np.array(ids, dtype=object), LABEL: np.full(len(ids), "", dtype=object)}
        write_rows(job.pile, np.array(step.rows), added, path, verbatim=False, choices={LABEL: classes})
    job.hold(holder, step.rows, _HOLD_SECONDS)
    return step, config
