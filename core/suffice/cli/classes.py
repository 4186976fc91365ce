"""List the job's classes, rename one, or merge it into another."""

import argparse
from collections.abc import Sequence

from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--rename", action="append", metavar="OLD=NEW", help="a merge if NEW is a class already; may be repeated"
    )
    change.add_argument("--undo", action="store_true", help="take back the latest rename or merge")


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job
    from suffice.files.renaming import rename, undo_rename

    with open_job(options.file, options.job, {}, create=False) as job:
        if not job.target.least_classes:
            raise InputError(f"This job labels {job.target.name}, so it has no classes.")
        if options.undo:
            print(one_line(f"Undone: {undo_rename(job)}."))
        for text in options.rename or ():
            done = rename(job, *_names(text, job.target.choices(job.classes)))
            print(one_line(f"Done: {done}. To take it back: --undo"))
        print(one_line(f"Classes: {', '.join(job.target.choices(job.classes)) or 'none yet'}"))


def _names(text: str, classes: Sequence[str]) -> tuple[str, str]:
    """A name may hold an equals sign too, as <=50K does."""
    splits = [(text[:place], text[place + 1 :]) for place, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(f"Write --rename OLD=NEW; got {text!r}.")
    return next((each for each in splits[::-1] if each[0].strip() in classes), splits[0])
