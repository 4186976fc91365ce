"""What each column of a table holds."""

import re
from collections.abc import Hashable
from typing import Literal, TypeAlias

import pandas as pd

from suffice.tables.vectors import holds_vectors

ColumnKind: TypeAlias = Literal["number", "category", "text", "date", "image", "vector", "id", "constant", "ignored"]

# A reader records the kinds that the user set under this key of `DataFrame.attrs`.
KINDS_KEY = "suffice_kinds"
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp")

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key|index|nr|no|row)\.?$|^unnamed)|[a-z]I[dD]$")
_FEWEST_ROWS_FOR_ID = 10
_FIRST_ROWS = 1_000
_MOST_CATEGORIES_AS_PHRASES = 50


def column_kinds(frame: pd.DataFrame) -> dict[Hashable, ColumnKind]:
    """Each column's kind: `number`, `category`, `text`, `date`, `image`, `vector`, `id`, `constant` or `ignored`."""
    chosen = frame.attrs.get(KINDS_KEY, {})
    return {name: chosen.get(name) or _kind(str(name), column) for name, column in frame.items()}


def _kind(name: str, column: pd.Series) -> ColumnKind:
    if column.dtype.kind == "f" and (first := column.iloc[:_FIRST_ROWS].dropna()).nunique() > 1 and (first % 1).any():
        return "number"  # with fractions it is no id, and counting its values would take long
    if holds_vectors(column):
        return "vector"
    values = column.dropna()
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype == object:
        values = values.astype(str)
    n_distinct = values.nunique()
    if n_distinct <= 1:
        # A box that is either ticked or empty still tells rows apart.
        return "category" if 0 < len(values) < len(column) else "constant"
    if pd.api.types.is_datetime64_any_dtype(values):
        return "date"
    if pd.api.types.is_numeric_dtype(values):
        unique = n_distinct == len(column) >= _FEWEST_ROWS_FOR_ID
        return "id" if unique and _counts_rows(name, values) else "number"
    if isinstance(values.dtype, pd.CategoricalDtype) and n_distinct <= len(values) / 2:
        return "category"
    return _kind_of_texts(name, values.astype(str), n_distinct)


def _counts_rows(name: str, values: pd.Series) -> bool:
    numbers = values.astype(float)
    if not (numbers % 1 == 0).all():
        return False
    return bool(_ID_NAME.search(name)) or numbers.max() - numbers.min() + 1 == len(numbers)


def _kind_of_texts(name: str, texts: pd.Series, n_distinct: int) -> ColumnKind:
    sample = texts.drop_duplicates().iloc[:: max(1, n_distinct // 1000)]
    if (sample.str.lower().str.endswith(IMAGE_SUFFIXES) & ~sample.str.contains("://", regex=False)).mean() >= 0.8:
        return "image"
    # Chinese, Japanese and Thai put no spaces between words.
    words = sample.str.count(r"\S+") + sample.str.count("[\u0e00-\u0e7f\u3040-\u9fff]") / 2
    varied = n_distinct > min(_MOST_CATEGORIES_AS_PHRASES, len(texts) / 2)
    unique = n_distinct > 0.95 * len(texts) and len(texts) >= _FEWEST_ROWS_FOR_ID
    if unique and (_ID_NAME.search(name) or words.mean() < 1.5):
        return "id"
    return "text" if varied and words.mean() >= 1.5 else "category"
