"""Label another file, or a folder of Parquet files, with the job's model."""

import argparse
from pathlib import Path

from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import one_line, report_guarded


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument("new", type=Path, metavar="NEW", help="rows with the columns of FILE")
    parser.add_argument("--out", type=Path, required=True, help="as for export; a folder for a folder of Parquet files")
    shared.add_verbatim(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="label a folder of Parquet files on this dask cluster")
    shared.add_reading(parser, with_kinds=False)


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job
    from suffice.files.predict import Model, parquet_files, predict_file, predict_folder
    from suffice.tables.write import format_of

    if not (is_folder := options.new.is_dir() and bool(parquet_files(options.new))):
        if options.scheduler:
            raise InputError(f"--scheduler needs a folder of Parquet files, and {options.new} is none.")
        format_of(options.out)
    with open_job(options.file, options.job, {}, create=False) as job:
        model = Model.of(job, shared.settings(options))
        if is_folder:
            predicted = predict_folder(model, options.new, options.out, options.scheduler)
        else:
            predicted = predict_file(job, model, options.new, options.out, options.verbatim)
    print(one_line(f"Wrote {predicted.n_rows:,} rows to {options.out}, all of them predicted."))
    print(f"If they are like the job's rows, an estimated {predicted.estimated_errors:,.0f} labels are wrong.")
    print(
        "No guarantee carries over to new rows. To get one, give them a job of their own, with these labels as guesses."
    )
    for sentence in predicted.unseen:
        print(one_line(sentence))
    if predicted.are_unlike:
        print("Warning: the new rows look unlike the job's, so far more labels may be wrong. Check a sample of them.")
    report_guarded(predicted.guarded)
