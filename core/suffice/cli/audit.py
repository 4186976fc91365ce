"""Check a blind random sample of the model's labels, and bound the errors left."""

import argparse

from suffice.cli import options as shared
from suffice.cli.output import errors_left


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument(
        "-n", type=int, metavar="N", help="how many more rows to check (default: a sample of 200); 0 ends the audit"
    )
    shared.add_confidence(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.api.file_job import open_job
    from suffice.cli.terminal import Interview

    with open_job(options.file, options.job, shared.settings(options), create=False) as job:
        job.audit(options.n)
        if job.engine.history.given and len(job.engine.state.unlabelled):
            print("An audit checks the model's labels. Labels that were given are not checked.")
        if job.engine.auditor.is_running:
            Interview(job, options.job).run(audit_only=True)
        elif options.n is None and len(job.engine.state.unlabelled):
            print("The sample is complete. To tighten the bound, check more rows: -n 200")
        print(errors_left(job.result(), job.engine.goal.confidence_level))
