"""Ids that stay with their rows when a file is re-sorted, extended or saved again.

They are stored in jobs and in sheets, so the arithmetic here must never change.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.engine.arrays import Bools, Ints

Hashes = NDArray[np.uint64]


class RowIds:
    """Identical rows are told apart by counting them, those without a starting label first."""

    def __init__(self, hashes: Hashes, labelled: Bools | None = None) -> None:
        order = np.arange(len(hashes)) if labelled is None else np.argsort(labelled, kind="stable")
        repeats = np.empty(len(hashes), dtype=np.uint64)
        repeats[order] = pd.Series(hashes[order]).groupby(hashes[order], sort=False).cumcount()
        self.numbers = _mixed(hashes + repeats)
        self._index = pd.Index(self.numbers)

    def positions(self, numbers: Hashes) -> Ints:
        """The row that has each id, or -1."""
        return self._index.get_indexer(pd.Index(numbers))

    def of(self, row: int) -> str:
        # The letter keeps a spreadsheet from taking the id for a number.
        return f"r{int(self.numbers[row]):016x}"

    def find(self, ids: Iterable[str]) -> list[int | None]:
        numbers = [int(each[1:], 16) if re.fullmatch("r[0-9a-f]{16}", each) else 0 for each in ids]
        return [None if row < 0 else int(row) for row in self.positions(np.array(numbers, dtype=np.uint64))]


def content_hashes(data: Any) -> Hashes:
    """One number for each row's content, whatever the order of the columns."""
    if hasattr(data, "tocsr"):
        cells = _mixed(_mixed(data.indices.astype(np.uint64)) + _number_bits(data.data.astype(float)))
        running = np.concatenate([np.zeros(1, dtype=np.uint64), np.cumsum(cells * (data.data != 0), dtype=np.uint64)])
        return np.asarray(np.diff(running[data.indptr]))
    frame = pd.DataFrame({"text": data}) if isinstance(data, list) else pd.DataFrame(data)
    hashes = np.zeros(len(frame), dtype=np.uint64)
    for name, column in frame.items():
        hashes += _mixed(_cell_bits(column) + _text_bits(str(name)))
    return hashes


def _cell_bits(column: pd.Series) -> Hashes:
    if pd.api.types.is_numeric_dtype(column):
        return _number_bits(column.to_numpy(dtype=float, na_value=np.nan))
    codes, distinct = pd.factorize(column.map(str, na_action="ignore") if column.dtype == object else column)
    texts = pd.Series([str(value) for value in distinct], dtype=object)
    # A number keeps its hash when one stray word turns its column into texts.
    numbers = texts.map(_number_or_nan).to_numpy(dtype=float)
    bits = np.array([_text_bits(text) for text in texts], dtype=np.uint64)
    bits = np.where(np.isnan(numbers), bits, _number_bits(numbers))
    return np.append(bits, _number_bits(np.array([np.nan])))[codes]


def _number_or_nan(text: str) -> float:
    return float(text) if len(text) < 25 and re.fullmatch(r"-?\d{1,15}(\.\d+)?", text, re.ASCII) else np.nan


def _number_bits(numbers: NDArray[np.float64]) -> Hashes:
    return np.where(np.isnan(numbers), np.uint64(1), (numbers + 0.0).view(np.uint64))


def _text_bits(text: str) -> np.uint64:
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


def _mixed(bits: Hashes) -> Hashes:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
