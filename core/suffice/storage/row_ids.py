"""The ids by which a job and its sheets name rows."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from suffice.base.arrays import Bools, Ints
from suffice.storage.hashes import Hashes, mixed

# The first letter is the id's version, and keeps a spreadsheet from taking it for a number.
FORMAT_1 = "r"
CURRENT = "s"
NO_ROW = -1


def counted(hashes: Hashes, labelled: Bools | None = None) -> Hashes:
    """Tells identical rows apart by counting them, those without a starting label first."""
    if np.diff(np.sort(hashes)).all():
        return mixed(hashes)
    order = np.arange(len(hashes)) if labelled is None else np.argsort(labelled, kind="stable")
    repeats = np.empty(len(hashes), dtype=np.uint64)
    repeats[order] = pd.Series(hashes[order]).groupby(hashes[order], sort=False).cumcount()
    return mixed(hashes + repeats)


class IdIndex:
    """Finds rows by the ids of one version. `rows` are the rows that the numbers stand for, if not all in order."""

    def __init__(self, letter: str, numbers: Hashes, rows: Ints | None = None) -> None:
        self._letter = letter
        self.numbers = numbers
        self._index = pd.Index(numbers)
        self._rows = np.append(np.arange(len(numbers)) if rows is None else rows, NO_ROW)

    def positions(self, numbers: Hashes) -> Ints:
        return self._rows[self._index.get_indexer(pd.Index(numbers))]

    def find(self, ids: Iterable[str]) -> dict[str, int]:
        ours = [each for each in ids if re.fullmatch(f"{self._letter}[0-9a-f]{{16}}", each)]
        rows = self.positions(np.array([int(each[1:], 16) for each in ours], dtype=np.uint64))
        return {each: int(row) for each, row in zip(ours, rows, strict=True) if row != NO_ROW}

    def of(self, place: int) -> str:
        return f"{self._letter}{int(self.numbers[place]):016x}"
