"""Reads a batch of questions that someone has filled in."""

from pathlib import Path

import attrs

from suffice.engine.errors import InputError
from suffice.tables.read import read_table
from suffice.tables.table import Reading

ROW = "suffice_row"
LABEL = "suffice_label"


@attrs.frozen
class Filled:
    where: str
    row_id: str
    label: str | None
    skipped: bool = False


def read_sheet(path: Path) -> list[Filled]:
    table = read_table(path, Reading())
    try:
        ids, labels = (table.texts(table.find(name)).str.strip() for name in (ROW, LABEL))
    except InputError:
        raise InputError(f"{path} needs the columns {ROW} and {LABEL}, as `suffice next` writes them.") from None
    return [
        Filled(f"{path}, line {line}", row_id, label or None)
        for line, row_id, label in zip(ids.index, ids, labels, strict=True)
        if row_id or label
    ]
