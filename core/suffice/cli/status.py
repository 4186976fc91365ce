"""Show how far a job has come, and whether to go on."""

import argparse
import json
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
        errors, status = (
            errors_left(job, result),
            {
                "rows": len(result.labels),
                "known": int(result.known.sum()),
                "questions": result.questions,
                "spent": result.spent,
                "pending": pending,
                "classes": (classes := list(job.classes)),
                "estimated_errors": result.estimated_errors,
                "error_interval": result.error_interval,
                "error_bound": result.error_bound,
                "labellers": json.loads(result.labellers.to_json(orient="index")),
                "stop": verdict.stop,
                "reason": verdict.reason,
                "message": verdict.message,
            },
        )
    if options.json:
        return status
    print(f"Rows:             {status['rows']:,}")
    voted = int((result.source == "votes").sum())
    print(f"Known labels:     {status['known']:,}, of which {int(result.known.sum()) - job.n_brought:,} are answers")
    if result.questions > int(result.known.sum()) - job.n_brought:
        print(f"Votes:            {voted:,} more rows have votes, and there are {result.questions:,} answers in all")
    if result.spent is not None:
        print(f"Spent:            {result.spent:,.10g}")
    print(f"Classes:          {one_line(', '.join(job.target.choices(classes))) or 'none yet'}")
    if pending:
        print(f"Skipped, pending: {len(pending):,}, in row {', '.join(map(str, pending[:20]))}")
    if list(result.labellers.index) not in ([], ["unnamed"]) or voted:
        for place, (name, line) in enumerate(result.labellers.iterrows()):
            rate = f"an estimated {line.error_rate:.0%} wrong" if line.error_rate > 0 else "taken to be right"
            print(f"{'' if place else 'Labellers:':18}{one_line(str(name))}: {line.answers:,.0f} label(s), {rate}")
    print(f"Errors left:      {errors}")
    print(f"Advice:           {one_line(verdict.message)}")
    return None
