"""Write one HTML page on what the job cost, how good its labels are and what they show."""

import argparse
from pathlib import Path

from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument("--out", type=Path, default=Path("report.html"), help="ends in .html (default: report.html)")


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job
    from suffice.files.report import write_report

    if options.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end {options.out} in .html. A browser can print it as a PDF.")
    with open_job(options.file, options.job, {}, create=False) as job:
        write_report(job, options.out)
    print(one_line(f"Wrote the report to {options.out}."))
