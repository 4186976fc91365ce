"""Check a blind random sample of the model's labels, and bound the errors left."""

import argparse

from suffice.base import wording
from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument(
        "-n", type=int, metavar="N", help="how many more rows to check (default: a sample of 200); 0 ends the audit"
    )
    shared.add_person(parser)
    shared.add_flags(parser, "proof")


def run(options: argparse.Namespace) -> None:
    from suffice.cli.terminal import Interview
    from suffice.files.opening import command, open_job

    with open_job(options.file, options.job, shared.settings(options), create=False) as job:
        if not job.roster.terms(person := job.person(options.person)).trusted:
            raise InputError(
                "An audit needs a trusted labeller, since votes prove nothing. Answer --as someone whom the job "
                f"trusts. To name one: {command('label', options.file, options.job, '--trust', 'NAME')}"
            )
        sample = job.audit(options.n).rows
        has_predictions = len(job.labels) < job.n_rows
        if job.n_brought and has_predictions:
            print("An audit checks the model's labels. Labels that were given are not checked.")
        if sample:
            Interview(job, options.job, person).run(audit_only=True)
        else:
            figures = job.figures(refit=True)
            if options.n is None and has_predictions:
                more = min(200, figures.n_rows - figures.n_known)
                print(f"The audit has no more rows to ask about. To tighten the bound, check more: -n {more}")
            print(one_line(wording.errors_left(figures)))
