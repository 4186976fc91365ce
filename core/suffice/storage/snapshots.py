"""Finds a row again after a spreadsheet has spelt its numbers and dates anew, and so changed its id."""

import base64
import decimal
import functools
import zlib
from collections.abc import Collection, Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suffice.base.arrays import Floats, Ints
from suffice.storage.hashes import Hashes, cell_hashes, plain_number
from suffice.tables.table import column_texts

# Excel keeps 15 digits. In a CSV file it writes what the cell shows: 11 characters, and so at least 6 digits.
_KEPT_DIGITS = 15
_FEWEST_SHOWN = 6
_ALWAYS_SHOWN = 9
_LONGEST_WHOLE = 1e11
_DAY = 86_400
_DAYS_BEFORE_1970 = 25_569


@attrs.frozen(eq=False)
class Snapshot:
    """A row's cells: the hash of each, and its value where it is a number or a date."""

    hashes: Hashes
    values: Floats

    def stored(self) -> list[str]:
        return [packed(self.hashes, "<u8"), packed(self.values, "<f8")]

    @staticmethod
    def loaded(stored: Sequence[str]) -> "Snapshot":
        return Snapshot(unpacked(stored[0], "<u8"), unpacked(stored[1], "<f8"))


class Lookalikes:
    """`cells` are the columns that tell rows apart, as they are written. `parsed` is what a reader made of them."""

    def __init__(self, cells: pd.DataFrame, parsed: pd.DataFrame) -> None:
        self.names = sorted(cells.columns, key=str)
        self._cells = cells
        self._parsed = parsed

    def snapshots(self, rows: Sequence[int]) -> list[Snapshot]:
        chosen = Lookalikes(self._cells.iloc[list(rows)], self._parsed.iloc[list(rows)])
        return [Snapshot(*pair) for pair in zip(chosen._hashes.T, chosen._values.T, strict=True)]

    def find(self, snapshot: Snapshot, taken: Collection[int]) -> int | None:
        """The row that a spreadsheet could have made of this one, unless different rows could be it."""
        if len(snapshot.hashes) != len(self.names):
            return None
        rows: Ints | None = None
        for place in self._most_telling_first:
            values = _respellings(snapshot.values[place], self._is_date[place])
            if rows is None:
                by_hash, by_value = self._lookups
                found = [by_hash.get(snapshot.hashes[place], ()), *(by_value.get(value, ()) for value in values)]
                rows = np.unique(np.concatenate(found)).astype(np.intp)
            rows = rows[
                (self._hashes[place, rows] == snapshot.hashes[place]) | np.isin(self._values[place, rows], values)
            ]
            if not len(rows):
                return None
        free = [int(row) for row in (() if rows is None else rows) if row not in taken]
        return free[0] if free and (self._hashes[:, free] == self._hashes[:, free[:1]]).all() else None

    @functools.cached_property
    def _hashes(self) -> Hashes:
        return np.array([cell_hashes(self._cells[name]) for name in self.names])

    @functools.cached_property
    def _values(self) -> Floats:
        return np.array([_values(self._cells[name], self._parsed.get(name)) for name in self.names])

    @functools.cached_property
    def _is_date(self) -> list[bool]:
        return [name in self._parsed and self._parsed[name].dtype.kind == "M" for name in self.names]

    @functools.cached_property
    def _most_telling_first(self) -> Ints:
        return np.argsort([-len(np.unique(column[:10_000])) for column in self._hashes], kind="stable")

    @functools.cached_property
    def _lookups(self) -> list[dict[Any, Any]]:
        columns = (each[self._most_telling_first[0]] for each in (self._hashes, self._values))
        return [pd.Series(column).groupby(column, sort=False).indices for column in columns]


def _values(cells: pd.Series, parsed: pd.Series | None) -> Floats:
    if parsed is not None and parsed.dtype.kind == "M":
        moments = pd.to_datetime(parsed, utc=True).dt.tz_localize(None).to_numpy("datetime64[us]")
        return np.asarray((moments - np.datetime64(0, "us")) / np.timedelta64(1, "s"))
    if parsed is not None and parsed.dtype.kind in "iuf":
        return parsed.to_numpy(dtype=float, na_value=np.nan)
    return np.array([plain_number(text.strip()) for text in column_texts(cells)], dtype=float)


def _respellings(value: float, is_date: bool) -> list[float]:
    """The value, and what is left of it when digits or seconds are dropped."""
    if not np.isfinite(value):
        return []
    if is_date:
        return [value, value // 1, value // 60 * 60]
    # A date that has lost its format shows as Excel's count of days.
    serial = [value / _DAY + _DAYS_BEFORE_1970] if value and value % _DAY == 0 else []
    exact = decimal.Decimal(repr(float(value))).normalize()
    lengths: Sequence[int] = ()
    if value % 1 == 0:
        lengths = (_FEWEST_SHOWN, _KEPT_DIGITS) if abs(value) >= _LONGEST_WHOLE else ()
    elif len(exact.as_tuple().digits) > _ALWAYS_SHOWN or abs(value) < 0.01:
        lengths = range(_FEWEST_SHOWN, _KEPT_DIGITS + 2)
    ways = (decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN, decimal.ROUND_DOWN)
    return [value, *serial, *{float(decimal.Context(length, way).plus(exact)) for length in lengths for way in ways}]


def packed(numbers: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(zlib.compress(numbers.astype(dtype).tobytes(), 1)).decode("ascii")


def unpacked(text: str, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype=dtype)
