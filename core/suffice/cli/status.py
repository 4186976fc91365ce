"""Show how far a job has come, and whether to go on."""

import argparse
from typing import Any

from suffice.cli import options as shared
from suffice.cli.output import errors_left, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    shared.add_json(parser)


def run(options: argparse.Namespace) -> dict[str, Any] | None:
    from suffice.files.opening import open_job

    with open_job(options.file, options.job, {}, create=False) as job:
        result, verdict = job.result(), job.ask().verdict
        pending = [int(number) for number in job.pile.table.cells.index[result.pending]]
        status = {
            "rows": len(result.labels),
            "known": int(result.known.sum()),
            "questions": result.questions,
            "pending": pending,
            "classes": (classes := list(job.classes)),
            "estimated_errors": result.estimated_errors,
            "error_interval": result.error_interval,
            "error_bound": result.error_bound,
            "stop": verdict.stop,
            "reason": verdict.reason,
            "message": verdict.message,
        }
    if options.json:
        return status
    print(f"Rows:             {status['rows']:,}")
    print(f"Known labels:     {status['known']:,}, of which {result.questions:,} are answers")
    print(f"Classes:          {one_line(', '.join(job.target.choices(classes))) or 'none yet'}")
    if pending:
        print(f"Skipped, pending: {len(pending):,}, in row {', '.join(map(str, pending[:20]))}")
    print(f"Errors left:      {errors_left(job, result)}")
    print(f"Advice:           {one_line(verdict.message)}")
    return None
