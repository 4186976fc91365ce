"""Questions go out as a sheet or as Label Studio tasks."""

from pathlib import Path

import numpy as np

from suffice.api.export import write_rows
from suffice.api.file_job import FileJob
from suffice.api.overwriting import refuse_to_overwrite
from suffice.api.taking import source_of
from suffice.engine.values import Step
from suffice.tables import label_studio
from suffice.tables.batches import is_for_label_studio
from suffice.tables.label_column import LABEL
from suffice.tables.sheets import ROW

_HOLD_SECONDS = 7 * 24 * 3600


def write_batch(job: FileJob, n: int, path: Path) -> tuple[Step, Path | None]:
    """Returns the questions, and for Label Studio the path of its labelling config."""
    refuse_to_overwrite(job, path, only_a_batch=True)
    holder = source_of(path)
    job.commit_audit_steps()
    step = job.ask(n, holder)
    if not step.rows:
        return step, None
    ids, classes = [job.names.of(row) for row in step.rows], [str(name) for name in job.loop.classes]
    config = None
    job.remember(step.rows)  # first, since a sheet is of no use unless its rows can be found again
    if is_for_label_studio(path):
        config = label_studio.write_tasks(path, dict(zip(ids, map(job.source.cells, step.rows), strict=True)), classes)
    else:
        added = {ROW: np.array(ids, dtype=object), LABEL: np.full(len(ids), "", dtype=object)}
        write_rows(job.source, np.array(step.rows), added, path, verbatim=False, choices={LABEL: classes})
    job.hold(holder, step.rows, _HOLD_SECONDS)
    return step, config
