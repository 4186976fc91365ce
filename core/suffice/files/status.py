"""How far a job has come. It is saved with the job, so that looking again takes no model."""

import json
from typing import Any

from suffice.api.job import Job
from suffice.api.result import Result
from suffice.files.job import FileJob
from suffice.files.slipped import slips_in_words
from suffice.storage.saved_status import save_status, stamp_of


def current_status(job: FileJob) -> dict[str, Any]:
    """`facts` are public, as the JSON of `status`."""
    stamp = stamp_of(job.store, job.pile.stamp)
    result, verdict = job.result(), job.ask().verdict
    facts = {
        "rows": len(result.labels),
        "known": int(result.known.sum()),
        "questions": result.questions,
        "spent": result.spent,
        "pending": [int(number) for number in job.pile.table.cells.index[result.pending]],
        "classes": list(job.classes),
        "estimated_errors": result.estimated_errors,
        "error_interval": result.error_interval,
        "error_bound": result.error_bound,
        "labellers": json.loads(result.labellers.to_json(orient="index")),
        "stop": verdict.stop,
        "reason": verdict.reason,
        "message": verdict.message,
    }
    status = {
        "facts": facts,
        "tolerance": job.tolerance,
        "brought": job.n_brought,
        "voted": int((result.source == "votes").sum()),
        "errors": errors_left(job, result),
        "slipped": slips_in_words(job),
        "notes": [*job.pile.notes, *result.notes],
    }
    if job.rests_on_its_file_alone:
        save_status(job.store, stamp, status)
    return status


def with_range(estimate: float, interval: tuple[int, int]) -> str:
    return f"{estimate:,.0f} (likely {interval[0]:,} to {interval[1]:,})"


def errors_left(job: Job, result: Result) -> str:
    if not job.has_evidence:
        return "No row has a label yet, so there is no estimate."
    if result.known.all():
        return "Every row has a label that was given. suffice takes those to be right, and does not check them."
    estimate = f"An estimated {with_range(result.estimated_errors, result.error_interval)} labels are wrong."
    if result.error_bound is None:
        return f"{estimate} That is no guarantee; suffice audit gives one."
    return f"{estimate} Guaranteed: {job.in_words(result.error_bound)}."
