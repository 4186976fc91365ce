"""Checks the user's data and labels, and brings them into one form."""

import contextlib
import numbers
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd
from scipy import sparse

from suffice.base.arrays import Matrix, read_only
from suffice.base.errors import InputError, listing
from suffice.base.written_numbers import GAPS
from suffice.engine.setup import Setup
from suffice.engine.values import Encoding
from suffice.targets.base import Label, Target, as_label

_ACCEPTED = "a DataFrame, a 2-D array, a sparse matrix or a list of texts"


def checked_data(data: Any) -> Any:
    """A DataFrame, a 2-D array, a CSR matrix or a list of texts, with at least one row and column."""
    if isinstance(data, str | os.PathLike):
        raise InputError(f"data must be {_ACCEPTED}. To use a file, read it first, as with pandas.read_csv.")
    data = in_pandas(data)
    if isinstance(data, bytes | Mapping) or not isinstance(data, Iterable):
        raise InputError(f"data must be {_ACCEPTED}; got {type(data).__name__}.")
    if sparse.issparse(data):
        data = sparse.csr_matrix(data)
    elif not isinstance(data, pd.DataFrame):
        data = _texts_or_array(data)
    shape = (len(data), 1) if isinstance(data, list) else data.shape
    if 0 in shape:
        raise InputError(f"The data is empty: it has no {'rows' if shape[0] == 0 else 'columns'} to work on.")
    if isinstance(data, pd.DataFrame) and not data.columns.is_unique:
        repeated = listing(data.columns[data.columns.duplicated()].unique())
        raise InputError(f"The data repeats the column name {repeated}. Give each column its own name.")
    return data


def in_pandas(data: Any) -> Any:
    """The tables and columns of polars, Arrow and their like. Iterating over such a table would give its columns."""
    data = data.collect() if hasattr(data, "collect_schema") and hasattr(data, "collect") else data
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def _texts_or_array(data: Any) -> Any:
    items = data if isinstance(data, np.ndarray | pd.Series) else list(data)
    if len(items) and isinstance(items, list) and all(isinstance(item, str | os.PathLike) for item in items):
        return [os.fspath(item) for item in items]
    try:
        array = np.asarray(items)
        if array.dtype.kind in "US":
            array = np.asarray(items, dtype=object)
    except ValueError:
        raise InputError(f"The rows of the data differ in length. Pass {_ACCEPTED}.") from None
    if array.ndim == 1 and any(isinstance(item, str) for item in array):
        return ["" if pd.isna(item) else str(item) for item in array]
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2:
        raise InputError(f"The data has {array.ndim} dimensions. Reshape it to one row of numbers for each item.")
    return array if array.dtype.kind in "biuf" else pd.DataFrame(array).infer_objects()


def n_rows_of(data: Any) -> int:
    return len(data) if isinstance(data, list) else int(data.shape[0])


def encode(setup: Setup, data: Any) -> Encoding:
    returned = setup.call(setup.features, setup.features.encode, data)
    encoding = returned if isinstance(returned, Encoding) else Encoding(returned)
    return attrs.evolve(encoding, matrix=checked_matrix(setup, encoding.matrix, n_rows_of(data)))


def checked_matrix(setup: Setup, matrix: Any, n_rows: int) -> Matrix:
    if not sparse.issparse(matrix):
        width = np.shape(matrix)[1] if np.ndim(matrix) == 2 else 1
        return read_only(np.ascontiguousarray(setup.checked(setup.features, matrix, (n_rows, width))))
    matrix = sparse.csr_matrix(matrix, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if matrix.shape[0] != n_rows:
        raise setup.fault(setup.features, f"returned {matrix.shape[0]} rows for {n_rows}")
    setup.checked(setup.features, matrix.data, matrix.data.shape)
    return matrix


def brought_labels(labels: Any, data: Any, target: Target) -> dict[int, Label]:
    """The labels that the user brings, by position."""
    if labels is None:
        return {}
    if hasattr(labels, "to_pandas"):  # it has no index to compare
        labels = in_pandas(labels).to_numpy(dtype=object).squeeze()
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if sparse.issparse(labels) or getattr(labels, "ndim", 1) > 1:
        raise InputError(
            f"labels has shape {labels.shape}: multi-label targets are not supported. Give one class for each row."
        )
    if isinstance(labels, str | Mapping) or not isinstance(labels, Iterable):
        raise InputError(f"labels must have one entry for each row, None where unknown; got {type(labels).__name__}.")
    values, n_rows = list(labels), n_rows_of(checked_data(data))
    if len(values) != n_rows:
        raise InputError(f"labels has {len(values):,} entries for {n_rows:,} rows. Use None where it is unknown.")
    indexed = isinstance(data, pd.DataFrame | pd.Series)
    if indexed and isinstance(labels, pd.Series) and not labels.index.equals(data.index):
        raise InputError("The index of labels differs from the data's. Use labels.reindex(data.index).")
    found = ((row, as_label(value)) for row, value in enumerate(values) if value is not None)
    meant = ((row, target.brought(label)) for row, label in found if label is not None)
    brought: dict[int, Label] = {row: label for row, label in meant if label is not None}
    target.check_together(list(brought.values()), n_rows)
    if target.name == "classes" and -1 in brought.values() and -1 not in target.declared:
        message = "The label -1 is taken as a class. Use None for an unknown label, or put -1 in classes."
        warnings.warn(message, UserWarning, stacklevel=6)
    return brought


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more; got {value!r}.")
    return int(value)


def share(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be between 0 and 1, such as 0.05 for 5%; got {value!r}.")
    return float(value)


def amount(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a finite number above 0; got {value!r}.")
    return float(value)


def confidence(value: object) -> float | None:
    """None where it is missing."""
    text = str(value).strip()
    if value is None or text.lower() in GAPS or (not isinstance(value, Iterable) and pd.isna(value)):
        return None
    with contextlib.suppress(ValueError):
        level = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        if 0 <= level <= 1:
            return level
    raise InputError(f"A confidence must be between 0 and 1, such as 0.85 or 85%; got {text:.40}.")
