"""A cost matrix from a file."""

import math
import unicodedata
from pathlib import Path

from suffice.base.errors import InputError, listing
from suffice.tables.read import read_table
from suffice.tables.table import Reading, Table
from suffice.tables.values import typed_values


def read_cost_matrix(path: Path) -> dict[str, dict[str, float]]:
    """One column names the true class, and the other headings the class that was given instead."""
    table = read_table(path, Reading())
    if table.original_names is None:  # classes that are numbers make a header look like data
        table = read_table(path, Reading(header_row=int(table.cells.index[0])))
    key = next((name for name in table.names if _names_the_others(table, name)), None)
    if key is None:
        raise InputError(
            f"{path} needs one row and one column for each class. Its rows are {listing(table.texts(table.names[0]))}, "
            f"and its columns {listing(table.names[1:])}. Make them the same."
        )
    given_classes = [name for name in table.names if name != key]
    costs = typed_values(table, Reading(kinds=dict.fromkeys(given_classes, "number")), [key]).frame
    return {
        _plain(true): {
            _plain(given): cost for given, cost in zip(given_classes, row, strict=True) if not math.isnan(cost)
        }
        for true, row in zip(table.texts(key), costs.to_numpy(dtype=float).tolist(), strict=True)
    }


def _names_the_others(table: Table, name: str) -> bool:
    return sorted(map(_plain, table.texts(name))) == sorted(_plain(other) for other in table.names if other != name)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))
