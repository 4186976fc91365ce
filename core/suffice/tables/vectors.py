"""Columns whose cells are lists of numbers, such as embeddings."""

import contextlib
import re
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow

from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.tables.table import Table, cell_text

_SAMPLE = 200
_LIST_OF_NUMBERS = re.compile(r"\[[-+.,\deE\s]+\]")
_FEWEST_WRITTEN = 3  # two numbers in brackets are more often an interval, which names a category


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


def with_written_vectors(table: Table) -> Table:
    """For a file whose cells are texts, where pandas writes a list as [0.1, 0.2] and an array as [0.1 0.2]."""
    found = {name: "vector" for name in table.names if _spells_vectors(table.cells[name].iloc[:_SAMPLE].tolist())}
    return attrs.evolve(table, kinds={**table.kinds, **found})


def _spells_vectors(cells: list[Any]) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    if not texts or not all(_LIST_OF_NUMBERS.fullmatch(text) for text in texts):
        return False
    vectors = [_vector(text) for text in texts]
    sizes = {0 if vector is None else len(vector) for vector in vectors}
    return len(sizes) == 1 and min(sizes) >= _FEWEST_WRITTEN and any("." in text for text in texts)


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


def vector_size(cell: Any) -> int:
    vector = _vector(cell)
    return 0 if vector is None else len(vector)


def _vector(cell: Any) -> Floats | None:
    with contextlib.suppress(ValueError, TypeError):
        if not isinstance(cell, list | tuple | np.ndarray):
            text = cell_text(cell).strip()
            if text and not (text.startswith("[") and text.endswith("]")):
                return None
            cell = text[1:-1].replace("null", "nan").replace(",", " ").split()
        vector = np.asarray(cell, dtype=float)
        return vector if vector.ndim == 1 else None
    return None
