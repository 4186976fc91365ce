"""Take back a filled sheet, or an export from Label Studio."""

import argparse
import sys
from pathlib import Path

from suffice.base.errors import listing
from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument("sheet", type=Path, metavar="SHEET", help="what `suffice next` wrote, filled in")
    parser.add_argument("--new-classes", action="store_true", help="accept labels that are not among the classes")
    parser.add_argument("--overrule", action="store_true", help="also replace answers given while the sheet was out")
    parser.add_argument("--encoding", metavar="NAME", help="of the sheet, such as cp1251; worked out unless given")
    shared.add_person(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job
    from suffice.files.sheet_import import import_sheet

    with open_job(options.file, options.job, {}, create=False) as job:
        taken = import_sheet(
            job, options.sheet, options.person, options.new_classes, options.overrule, options.encoding
        )
        numbers = job.source_file.table.cells.index
        counts = f"{taken.new:,} new answers, {len(taken.overruled):,} corrected, {taken.unchanged:,} taken before"
        print(f"Saved {counts}; {taken.empty:,} rows were left empty.")
        for row, before, now in taken.overruled:
            print(one_line(f"  Row {numbers[row]} was {before!r}, and this sheet overrules it with {now!r}."))
        if taken.overruled and not job.roster.trusts_strangers and not options.person:
            print("Votes under one name correct each other. Give each person's sheet its own name, with --as NAME.")
        if taken.outdated:
            print(
                f"{len(taken.outdated):,} answer(s) of this sheet were taken before and have been changed or undone "
                f"since, so it counts as an old copy and they change nothing: row {listing(numbers[taken.outdated])}."
            )
        if taken.clashing:
            print(
                f"{len(taken.clashing):,} row(s) were answered elsewhere while this sheet was out, and stay so: row "
                f"{listing(numbers[taken.clashing])}. To take the sheet's answers there too, add --overrule."
            )
        if taken.omitted:
            print(
                f"{taken.omitted:,} task(s) are not in this export, and return to the pool. Only Label Studio's full "
                "JSON tells which of them were skipped."
            )
        if taken.withdrawn:
            print(f"Took back the answers that a reviewer has rejected since: row {listing(numbers[taken.withdrawn])}.")
        sys.stdout.flush()
        print(one_line(job.ask().verdict.message))
