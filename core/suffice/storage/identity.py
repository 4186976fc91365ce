"""Who the rows of a pool are, apart from their order."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Bools, Ints
from suffice.base.errors import InputError
from suffice.storage.hashes import Hashes, bytes_hash, content_hashes, mixed, text_hash
from suffice.storage.row_ids import CURRENT, FORMAT_1, IdIndex, counted
from suffice.storage.snapshots import Lookalikes
from suffice.tables.table import cell_text, column_texts, encodable

PREVIEW_COLUMNS = 20
PREVIEW_LENGTH = 160
Images = Mapping[Any, Sequence[str | os.PathLike[str] | None]]


@attrs.frozen(eq=False, slots=False)
class FormerIds:
    """What format 1 makes of the same data: its ids and contents, and for each of its rows the row that it is now."""

    ids: Hashes
    contents: Hashes
    rows: Ints

    @functools.cached_property
    def index(self) -> IdIndex:
        return IdIndex(FORMAT_1, self.ids, self.rows)


@attrs.frozen(eq=False, slots=False, kw_only=True)
class Identity:
    """`cells` are as the user has them, and `columns` those that make a row what it is, if they are a table."""

    cells: Any
    labelled: Bools
    former: Callable[[], FormerIds | None]
    columns: Sequence[Any] | None = None
    parsed: pd.DataFrame | None = None
    id_column: str | None = None
    images: Callable[[], Images] = dict

    @functools.cached_property
    def contents(self) -> Hashes:
        return content_hashes(self.cells if self.columns is None else self.cells[self.columns])

    @functools.cached_property
    def index(self) -> IdIndex:
        return IdIndex(CURRENT, counted(self.contents, self.labelled) if self.id_column is None else self._own_ids)

    @functools.cached_property
    def former_ids(self) -> FormerIds | None:
        return self.former()

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        """A sheet of any age may come back, so this takes the ids of format 1 too."""
        found = self.index.find(ids)
        if any(each.startswith(FORMAT_1) for each in ids) and self.former_ids is not None:
            found |= self.former_ids.index.find(ids)
        return found

    @functools.cached_property
    def lookalikes(self) -> Lookalikes | None:
        """None for data that no spreadsheet saves."""
        if self.columns is None:
            return None
        parsed = self.cells if self.parsed is None else self.parsed
        return Lookalikes(self.cells[self.columns if self.id_column is None else [self.id_column]], parsed)

    @functools.cached_property
    def fingerprints(self) -> list[Hashes]:
        """All that a proof rests on, images too: each row as it is written, and as the numbers that it stands for."""
        beside = np.zeros(len(self.contents), dtype=np.uint64) if self.id_column is None else self._own_ids
        for _, paths in sorted(self.images().items(), key=str):
            beside = mixed(beside + np.array([_file_hash(path) for path in paths], dtype=np.uint64))
        ways = [self.contents]
        if self.parsed is not None and self.columns is not None:
            ways.append(content_hashes(self.parsed[self.columns].apply(_without_last_digits)))
        return [counted(mixed(contents) + beside, self.labelled) for contents in ways]

    def preview(self, row: int) -> str | None:
        """A few words for a person to know a row by."""
        if self.parsed is None:
            return None
        cells = (self.cells.iat[row, place] for place in range(min(PREVIEW_COLUMNS, self.cells.shape[1])))
        return encodable(", ".join(map(cell_text, cells))[:PREVIEW_LENGTH])

    @functools.cached_property
    def _own_ids(self) -> Hashes:
        ids = column_texts(self.cells[self.id_column]).str.strip()
        if len(bad := ids[ids.duplicated() | (ids == "")]):
            raise InputError(
                f"The id {bad.iloc[0]!r} in row {bad.index[0]} is empty or repeated. "
                f"Give every row its own value in {self.id_column!r}."
            )
        return np.array([text_hash(each) for each in ids], dtype=np.uint64)


def _file_hash(path: str | os.PathLike[str] | None) -> np.uint64:
    try:
        return bytes_hash(b"" if path is None else Path(path).read_bytes())
    except (OSError, ValueError):
        return bytes_hash(b"")


def _without_last_digits(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "f":
        return column
    with np.errstate(over="ignore"):
        return column.where(column % 1 == 0, column.astype(np.float32).astype(float))
