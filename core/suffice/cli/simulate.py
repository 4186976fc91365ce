"""Replay a labelled file, to see what labelling it would have cost."""

import argparse
from typing import Any

from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import harmless


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_file(parser)
    parser.add_argument(
        "--truth", metavar="COLUMN", help="the column that plays the person; for images, their subfolders"
    )
    shared.add_flags(parser, "target")
    shared.add_json(parser)
    shared.add_guesses(parser)
    shared.add_loop(parser)
    shared.add_reading(parser)


def run(options: argparse.Namespace) -> dict[str, Any] | None:
    import attrs

    from suffice.base.progress import remark
    from suffice.cli.replay import in_words, replay
    from suffice.files.pile import Pile
    from suffice.files.settings import without_a_job
    from suffice.tables.images import FOLDER_COLUMN
    from suffice.targets import target_for

    if options.file.is_dir():
        options.truth = options.truth or FOLDER_COLUMN
    if options.truth is None:
        raise InputError("Name the column with the true labels, with --truth COLUMN.")
    pile = Pile.read(
        options.file, without_a_job({"label_column": options.truth, **shared.settings(options)})
    ).say_notes()
    truth = pile.label_texts()
    if None in truth:
        raise InputError(
            f"The column {options.truth!r} has no label in {truth.count(None):,} row(s), first in row "
            f"{pile.table.cells.index[truth.index(None)]}. A replay needs them all: fill or remove those rows."
        )
    data, settings = pile.data_and_options(None)
    target, seen = target_for(settings), sorted(set(truth), key=str)
    target.check_together(truth, len(truth))
    remark(*target.notes(seen, len(truth)))
    if target.name == "classes":
        settings = attrs.evolve(settings, classes=list(dict.fromkeys([*target.declared, *seen])))
    bill = replay(data, settings, truth)
    if options.json:
        return bill
    print(harmless(in_words(bill)))
    return None
