"""Columns whose cells are lists of numbers, such as embeddings."""

import contextlib
import json
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow

from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.tables.table import Table, cell_text

_SAMPLE = 200


def holds_vectors(column: pd.Series) -> bool:
    """Lists of one length, with fractions. Lists of whole numbers are more often tokens or tags."""
    if column.dtype != object and not isinstance(column.dtype, pd.ArrowDtype):
        return False
    cells = column.iloc[: 10 * _SAMPLE].dropna().iloc[:_SAMPLE].tolist()
    cells = [cell for cell in cells if not (isinstance(cell, list | np.ndarray) and not np.size(cell))]
    if not cells or not all(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        return False
    with contextlib.suppress(ValueError, TypeError):
        numbers = np.array([[np.nan if each is None else each for each in cell] for cell in cells])
        return numbers.dtype.kind == "f" and numbers.ndim == 2 and numbers.shape[1] > 1
    return False


def with_vector_kinds(table: Table) -> Table:
    found = {name: "vector" for name in table.names if holds_vectors(table.cells[name])}
    return attrs.evolve(table, kinds={**table.kinds, **found})


def parse_vectors(name: str, cells: pd.Series) -> pd.Series:
    """An array for each row, None for a gap."""
    vectors = np.full(len(cells), None, dtype=object)
    is_arrow = isinstance(cells.dtype, pd.ArrowDtype)
    size = 0
    for row, cell in enumerate(pyarrow.array(cells).to_numpy(zero_copy_only=False) if is_arrow else cells):
        vector = _vector(cell)
        if vector is None or (size and len(vector) not in (0, size)):
            raise InputError(
                f"In the column {name!r}, row {cells.index[row]} is no list of {size or 'some'} numbers like the "
                f"others. Correct it, or set --ignore {name}."
            )
        size = size or len(vector)
        vectors[row] = vector if len(vector) else None
    return pd.Series(vectors)


def _vector(cell: Any) -> Floats | None:
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        if not isinstance(cell, list | tuple | np.ndarray):
            cell = json.loads(cell_text(cell).strip() or "[]")
        vector = np.asarray(cell, dtype=float)
        return vector if vector.ndim == 1 else None
    return None
