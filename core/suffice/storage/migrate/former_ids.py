"""Matches today's rows to those that format 1 saw in the same data."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suffice.base.arrays import Bools, Ints
from suffice.base.options import Settings
from suffice.storage.identity import FormerIds
from suffice.storage.migrate import format_1
from suffice.tables.images import IMAGE_COLUMN
from suffice.tables.read import read_bytes, suffix_of
from suffice.tables.table import Table


def readings_of_today(path: Path, settings: Settings) -> Iterator[dict[str, Any]]:
    """Changes to try for a file whose columns format 1 named otherwise: to read it as is usual today, or as then."""
    former = settings.get("format_1")
    if not former or former["columns"] != settings.get("columns"):
        return
    then = _reading(path, former)
    if then is not None and set(former["columns"]) <= set(then.cells.columns):
        yield from ({"columns": None}, {**then.choices, "columns": None})


def former_ids_of_data(rows: Any, labelled: Bools, settings: Settings) -> FormerIds | None:
    with contextlib.suppress(Exception):  # what format 1 could not read has no ids of its kind
        if settings.get("columns"):
            ids = format_1.ids_of_file(format_1.Read(rows.reset_index(drop=True)), {**settings, "decimal": None})
        else:
            ids = format_1.ids_of_data(rows, labelled)
        return FormerIds(*ids, np.arange(len(labelled)))
    return None


def former_ids_of_file(path: Path, table: Table, settings: Settings) -> FormerIds | None:
    settings = settings.get("format_1") or settings
    if path.is_dir():
        settings = {**settings, "kinds": {IMAGE_COLUMN: "image"}}
    then = format_1.Read(table.cells) if path.is_dir() else _reading(path, settings)
    with contextlib.suppress(Exception):
        if then is not None:
            return FormerIds(*format_1.ids_of_file(then, settings), _same_rows(then.cells, table))
    return None


def _reading(path: Path, settings: Settings) -> format_1.Read | None:
    with contextlib.suppress(Exception):
        return format_1.read(read_bytes(path), suffix_of(path), settings)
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
