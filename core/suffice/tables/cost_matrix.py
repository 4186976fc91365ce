"""A cost matrix from a file."""

import math
from pathlib import Path

from suffice.engine.errors import InputError
from suffice.tables.read import read_table
from suffice.tables.table import Reading
from suffice.tables.values import typed_values


def read_cost_matrix(path: Path) -> dict[str, dict[str, float]]:
    """The first column names the true class, and the header the class that was given instead."""
    table = read_table(path, Reading(header_row=1))
    true_classes, given_classes = table.texts(table.names[0]).str.strip(), table.names[1:]
    if true_classes.duplicated().any():
        raise InputError(f"{path} has two rows for {true_classes[true_classes.duplicated()].iloc[0]!r}. Remove one.")
    costs = typed_values(table, Reading(kinds=dict.fromkeys(given_classes, "number")), table.names[:1]).frame
    return {
        true: {given: cost for given, cost in zip(given_classes, row, strict=True) if not math.isnan(cost)}
        for true, row in zip(true_classes, costs.to_numpy(dtype=float).tolist(), strict=True)
    }
