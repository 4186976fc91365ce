"""A job's status, without opening the job if nothing has changed."""

from pathlib import Path
from typing import Any

from suffice.base.progress import remark
from suffice.storage.saved_status import job_path_of, saved_status


def status_of(path: Path, job_path: Path | None) -> dict[str, Any]:
    if (status := saved_status(path, job_path_of(path, job_path))) is not None:
        remark(*status["notes"])
        return status
    from suffice.files.opening import open_job  # loading it takes a second
    from suffice.files.status import current_status

    with open_job(path, job_path, {}, create=False) as job:
        return current_status(job)
