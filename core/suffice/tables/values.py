"""From a file's cells to numbers, dates and texts that a model can use."""

import contextlib
from collections.abc import Collection, Mapping
from typing import Any

import attrs
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from suffice.base.errors import InputError
from suffice.base.threads import for_columns
from suffice.base.written_numbers import GAPS, looks_like_number, parse_numbers, shared_unit, units_of, without_unit
from suffice.tables.columns import KINDS_KEY
from suffice.tables.dates import date_order, look_like_dates, look_like_times, parse_dates, parse_times
from suffice.tables.table import Habit, Reading, Table, column_floats, column_texts, with_gaps
from suffice.tables.vectors import parse_vectors

# With this share of numbers, the rest of a column is taken to be remarks such as "unknown".
_MOSTLY = 0.9
_FEWEST_NUMBERS_AMONG_REMARKS = 10
_SAMPLE = 300


@attrs.frozen(eq=False)
class Values:
    frame: pd.DataFrame
    notes: tuple[str, ...]
    decimal: str
    habits: Mapping[str, Habit]


@attrs.frozen(eq=False)
class _Column:
    """A column's distinct texts, and for each row which one it has; -1 for a gap."""

    name: str
    texts: pd.Series
    codes: np.ndarray
    numbers: dict[str, pd.Series] | None
    unit: str | None

    def spread(self, values: pd.Series) -> pd.Series:
        return values.reindex(self.codes).reset_index(drop=True)

    def count(self, decimal: str) -> int:
        return 0 if self.numbers is None else int(self.numbers[decimal].notna().sum())

    @property
    def own_decimal(self) -> str | None:
        """The sign under which more of its texts are numbers."""
        return max(".,", key=self.count) if self.count(".") != self.count(",") else None


def typed_values(table: Table, reading: Reading, leave_out: Collection[str] = ()) -> Values:
    kinds = {**table.kinds, **{table.find(name): kind for name, kind in reading.kinds.items()}}
    typed: dict[str, pd.Series] = {}
    written: list[_Column] = []
    evidence = set()
    columns = {name: table.cells[name] for name in table.names if name not in leave_out}

    def as_it_is(name: str) -> pd.Series | None:
        is_open = kinds.get(name) in (None, "number", "ignored")
        may_group = table.delimiter == ";" or reading.habits.get(name, Habit()).decimal == ","
        return _already_typed(columns[name], reading, may_group) if is_open else None

    for name, ready in zip(columns, for_columns(as_it_is, columns, len(table.cells)), strict=True):
        kind = kinds.get(name)
        cells = columns[name]
        if kind == "vector":
            typed[name] = parse_vectors(name, cells)
            continue
        if ready is None:
            written.append(_split(name, cells, kind, reading.habits.get(name, Habit()).unit))
            continue
        typed[name] = ready.reset_index(drop=True)
        if table.format == "delimited text" and "." not in evidence and _shows_decimal_point(cells):
            evidence.add(".")

    evidence |= {column.own_decimal for column in written if column.own_decimal}
    decimal = reading.decimal or (evidence.pop() if len(evidence) == 1 else None)
    notes: list[str] = []
    signs = {name: "." if _shows_decimal_point(columns[name]) else decimal for name in typed}
    habits = {name: Habit(decimal=sign, dates=reading.dates) for name, sign in signs.items()}
    for column in written:
        kind = kinds.get(column.name)
        habit = reading.habits.get(column.name, Habit())
        order = None
        values = _numbers(column, kind, reading.decimal, decimal or habit.decimal, table)
        if kind in (None, "number") and len(column.texts) and look_like_times(column.texts):
            values = parse_times(column.texts)
        if values is None and (
            kind == "date" or (kind is None and len(column.texts) and look_like_dates(column.texts))
        ):
            order = reading.dates or date_order(column.name, column.texts, habit.dates)
            values = parse_dates(column.texts, order)
            values = values if kind or values.notna().mean() >= _MOSTLY else None
        if values is not None and values.isna().any():
            notes.append(_unreadable(column, values, table))
        sign = reading.decimal or column.own_decimal or decimal
        habits[column.name] = Habit(decimal=sign, dates=order, unit=column.unit)
        typed[column.name] = column.spread(column.texts if values is None else values)

    frame = pd.DataFrame(
        {name: typed[name] for name in table.names if name in typed}, index=range(len(table.cells)), copy=False
    )
    frame.attrs[KINDS_KEY] = kinds
    return Values(frame, tuple(notes), decimal or ".", habits)


def _already_typed(cells: pd.Series, reading: Reading, may_group: bool) -> pd.Series | None:
    """The column, if the file gave it a type or if it holds nothing but plain numbers."""
    if isinstance(cells.dtype, pd.StringDtype):
        texts = pyarrow.array(cells)
        # Between semicolons 1.234 may be a thousand and more, and 007 is a code.
        doubtful = reading.decimal == "," or (may_group and not _shows_decimal_point(cells))
        if _any_match(texts[:_SAMPLE], r"^0\d+$") or (doubtful and _any_match(texts, r"\.")):
            return None
        try:
            numbers = with_gaps(texts).cast("float64")
        except pyarrow.ArrowInvalid:
            return None
        return pd.Series(np.asarray(numbers), copy=False)
    if cells.dtype == object:
        inferred = pd.api.types.infer_dtype(
            present := cells.mask(cells.map(lambda cell: isinstance(cell, str) and not cell))
        )
        with contextlib.suppress(OverflowError):  # a whole number of hundreds of digits stays a text
            if inferred in ("floating", "integer", "mixed-integer-float", "decimal"):
                return present.astype(float)
        return None
    if pd.api.types.is_bool_dtype(cells):
        return None  # a category, as it is in a text file
    if pd.api.types.is_numeric_dtype(cells):
        return pd.Series(column_floats(cells), copy=False)
    if pd.api.types.is_datetime64_any_dtype(cells):
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    return None


def _shows_decimal_point(cells: pd.Series) -> bool:
    if not isinstance(cells.dtype, pd.StringDtype):
        return False
    return _any_match(pyarrow.array(cells)[:_SAMPLE], r"\.\d{1,2}$|\.\d{4}|^-?0\.|\d{4}\.")


def _any_match(texts: Any, pattern: str) -> bool:
    return bool(pyarrow.compute.any(pyarrow.compute.match_substring_regex(texts, pattern)).as_py())


def _split(name: str, cells: pd.Series, kind: str | None, usual_unit: str | None) -> _Column:
    stripped = column_texts(cells).str.strip().str.replace("\r\n", "\n", regex=False).str.normalize("NFKC")
    codes, distinct = pd.factorize(stripped.mask(stripped.str.lower().isin(GAPS)))
    texts: Any = pd.Series(distinct, dtype="string[pyarrow]")
    unit = usual_unit or (shared_unit(texts) if kind in (None, "number") else None)
    texts = without_unit(texts, unit) if unit else texts
    if usual_unit and kind == "number" and len(others := texts[units_of(texts).notna()]):
        raise InputError(
            f"In the column {name!r}, {others.iloc[0]!r} has another unit than the job's rows, which are in "
            f"{usual_unit}. Convert it."
        )
    sample = texts.iloc[:_SAMPLE]
    is_code = sample.str.match(r"0\d+$").any() and sample.str.fullmatch(r"\d+").all()
    numeric = kind == "number" or (
        kind is None and not is_code and 2 * sum(map(looks_like_number, sample)) > len(sample)
    )
    return _Column(name, texts, codes, parse_numbers(texts) if numeric else None, unit)


def _numbers(
    column: _Column, kind: str | None, chosen: str | None, usual: str | None, table: Table
) -> pd.Series | None:
    if column.numbers is None:
        return None
    point = column.numbers["."]
    comma = column.numbers[","]
    decimal = chosen or column.own_decimal or usual
    differ = column.texts[point.notna() & comma.notna() & (point != comma)]
    if decimal is None and len(differ) and (table.delimiter == ";" or differ.str.contains(",").any()):
        raise InputError(
            f"In the column {column.name!r}, {differ.iloc[0]!r} may have decimals or thousands. "
            "Set --decimal . or --decimal , to say which sign marks the decimals."
        )
    values = column.numbers[decimal or "."]
    other = column.texts[values.isna() & (point.notna() | comma.notna())]
    if len(other) and kind != "number":
        raise InputError(
            f"In the column {column.name!r}, {other.iloc[0]!r} does not fit the decimal sign {decimal or '.'!r}. "
            f"Correct it, set --decimal, or set --kind {column.name}=category."
        )
    if values.notna().all() or kind == "number":
        return values
    share = values.notna().to_numpy()[column.codes[column.codes >= 0]].mean()
    return values if share >= _MOSTLY and values.notna().sum() >= _FEWEST_NUMBERS_AMONG_REMARKS else None


def _unreadable(column: _Column, values: pd.Series, table: Table) -> str:
    rows = np.flatnonzero(np.isin(column.codes, np.flatnonzero(values.isna())))
    example = column.texts.iloc[column.codes[rows[0]]]
    return (
        f"In the column {column.name!r}, {len(rows):,} cell(s) such as {example[:40]!r} in row "
        f"{table.cells.index[rows[0]]} count as gaps. To keep them, set --kind {column.name}=category."
    )
