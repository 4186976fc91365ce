"""Matches a file's rows to those that format 1 saw in it."""

import contextlib
from pathlib import Path

import numpy as np
import pandas as pd

from suffice.base.arrays import Ints
from suffice.files.settings import Settings
from suffice.storage import format_1
from suffice.storage.identity import FormerIds
from suffice.tables.images import IMAGE_COLUMN
from suffice.tables.read import read_bytes, suffix_of
from suffice.tables.table import Table

# Where today's reader names the columns otherwise, the job keeps format 1's settings under this key.
FORMER_SETTINGS = "format_1"


def former_reading(path: Path, settings: Settings) -> format_1.Read | None:
    with contextlib.suppress(Exception):  # what it could not read has no ids of its kind
        return format_1.read(read_bytes(path), suffix_of(path), settings)
    return None


def former_ids(path: Path, table: Table, settings: Settings) -> FormerIds | None:
    settings = settings.get(FORMER_SETTINGS) or settings
    if path.is_dir():
        settings = {**settings, "kinds": {IMAGE_COLUMN: "image"}}
    then = format_1.Read(table.cells) if path.is_dir() else former_reading(path, settings)
    with contextlib.suppress(Exception):
        if then is not None:
            return FormerIds(*format_1.ids_of_file(then, settings), _same_rows(then.cells, table))
    return None


def _same_rows(then: pd.DataFrame, table: Table) -> Ints:
    """Where the two readers split a text differently, a row is the one that begins on the same line."""
    if table.format != "delimited text" or then.index.equals(table.cells.index):
        return table.cells.index.get_indexer(then.index)
    return _first_lines(table.cells).get_indexer(_first_lines(then))


def _first_lines(cells: pd.DataFrame) -> pd.Index:
    breaks = np.sum([column.str.count(r"\r\n?|\n").to_numpy(dtype=int) for _, column in cells.items()], axis=0)
    lines: pd.Index = cells.index + np.cumsum(breaks) - breaks
    return lines
