"""Replay a labelled file, to see what labelling it would have cost."""

import argparse
from typing import Any

from suffice.cli import options as shared
from suffice.cli.output import harmless
from suffice.engine.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_file(parser)
    parser.add_argument(
        "--truth", metavar="COLUMN", help="the column that plays the person; for images, their subfolders"
    )
    shared.add_classes(parser)
    shared.add_json(parser)
    shared.add_loop(parser)
    shared.add_reading(parser)


def run(options: argparse.Namespace) -> dict[str, Any] | None:
    from suffice.api.settings import merged
    from suffice.api.source import Source
    from suffice.cli.replay import in_words, replay
    from suffice.engine.labels import check_labels
    from suffice.engine.spelling import notes_on
    from suffice.engine.telling import remark
    from suffice.tables.images import FOLDER_COLUMN

    if options.file.is_dir():
        options.truth = options.truth or FOLDER_COLUMN
    if options.truth is None:
        raise InputError("Name the column with the true labels, with --truth COLUMN.")
    source = Source.read(options.file, merged({"label_column": options.truth}, shared.settings(options))).say_notes()
    truth = source.label_texts()
    if None in truth:
        raise InputError(
            f"The column {options.truth!r} has no label in {truth.count(None):,} row(s), first in row "
            f"{source.table.cells.index[truth.index(None)]}. A replay needs them all: fill or remove those rows."
        )
    declared = options.classes or []
    check_labels([label for label in truth if label not in declared], len(truth))
    remark(*notes_on(truth))
    classes = list(dict.fromkeys([*declared, *sorted(set(truth), key=str)]))
    bill = replay(source.loop(None, classes=classes), truth)
    if options.json:
        return bill
    print(harmless(in_words(bill)))
    return None
