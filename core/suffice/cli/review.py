"""Write a sheet of the rows whose votes differ, and of the labels most likely to be wrong."""

import argparse
from pathlib import Path

from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", type=int, default=20, metavar="N", help="how many doubtful labels (default: 20)")
    parser.add_argument("--out", type=Path, required=True, help="ends in .csv or .xlsx")
    shared.add_new_job(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import command, open_job
    from suffice.files.sheets import write_review
    from suffice.tables.write import format_of

    format_of(options.out)
    with open_job(options.file, options.job, shared.settings(options), create=bool(options.guess)) as job:
        review = write_review(job, options.n, options.out, job.labeller(options.person))
    if not len(review.rows):
        hint = " To check those of a column, start another job with --guess COLUMN." if job.n_brought else ""
        print(f"No label is in doubt, so no sheet was written.{hint}")
        return
    n_doubtful = len(review.rows) - review.n_disputed - review.n_slipped
    print(one_line(f"Wrote {review.n_disputed:,} disputed rows and {n_doubtful:,} doubtful labels to {options.out}."))
    if review.n_slipped:
        print(f"Its last {review.n_slipped:,} row(s) have a number that looks slipped. To confirm one, write it again.")
    print("The likelier label is in suffice_suggestion. Put the right one in suffice_label, then run:")
    print(one_line(f"  {command('answer', options.file, options.job, options.out)}"))
