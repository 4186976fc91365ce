"""Take back a filled sheet, or an export from Label Studio."""

import argparse
from pathlib import Path

from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument("sheet", type=Path, metavar="SHEET", help="what `suffice next` wrote, filled in")
    parser.add_argument("--new-classes", action="store_true", help="accept labels that are not among the classes")


def run(options: argparse.Namespace) -> None:
    from suffice.api.batches import take_batch
    from suffice.api.file_job import open_job

    with open_job(options.file, options.job, {}, create=False) as job:
        taken = take_batch(job, options.sheet, options.new_classes)
        counts = f"{taken.new:,} new answers, {taken.corrected:,} corrected, {taken.unchanged:,} taken before"
        print(f"Saved {counts}; {taken.empty:,} rows were left empty.", flush=True)
        print(one_line(job.ask().verdict.message))
