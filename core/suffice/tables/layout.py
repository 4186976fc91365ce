"""Finds the table in a grid of cells: past titles, empty rows and columns, and footers."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from suffice.base.arrays import Bools, Ints
from suffice.base.errors import InputError, listing
from suffice.base.threads import for_columns
from suffice.base.written_numbers import GAPS, looks_like_number
from suffice.tables.header import LONGEST_NAME, top_row
from suffice.tables.subheadings import subheadings, survey_monkey_top, with_choices
from suffice.tables.table import Reading, Table, cell_text, column_texts

_SAMPLE_ROWS = 200
_MOST_FOOTER_ROWS = 5
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt(ergebnis)?|totaal|totale)\s*:?", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(sources?|notes?|quelle|hinweis)\b.{0,10}:|[*#©(]|\W+$", re.IGNORECASE)
_BRACKETED = re.compile(r"[(\[].*[)\]]")


class _Texts:
    """A grid as stripped texts. Arrow holds them, since pandas is slow on thousands of columns."""

    def __init__(self, grid: pd.DataFrame) -> None:
        self._columns = [pyarrow.array(column_texts(column)) for _, column in grid.items()]
        self._stripped = functools.cache(lambda place: pyarrow.compute.utf8_trim_whitespace(self._columns[place]))
        self.filled = np.array(list(for_columns(_is_filled, self._columns, len(grid)))).T

    def at(self, rows: Sequence[int] | Ints) -> np.ndarray:
        start, end = int(min(rows, default=0)), int(max(rows, default=0)) + 1  # or Arrow would join all of its blocks
        chosen = pyarrow.array(np.asarray(rows, dtype=np.int64) - start)
        stripped = (pyarrow.compute.utf8_trim_whitespace(each[start:end].take(chosen)) for each in self._columns)
        return np.array([each.to_pylist() for each in stripped], dtype=object).T

    def holds(self, place: int, text: str) -> Bools:
        return np.asarray(pyarrow.compute.equal(self._stripped(place), text))


def _is_filled(texts: Any) -> Bools:
    compute = pyarrow.compute
    return np.asarray(compute.and_not(compute.not_equal(texts, ""), compute.utf8_is_space(texts)))


def table_from_grid(grid: pd.DataFrame, format: str, reading: Reading, records: Sequence[Sequence[str]] = ()) -> Table:
    """`records` are the first rows as a text file splits them, which shows how many cells each really has."""
    texts = _Texts(grid)
    rows = np.flatnonzero(texts.filled.any(axis=1))
    if not len(rows):
        raise InputError("The table is empty: the file holds nothing.")
    top, has_header = _top(texts, rows, reading.header_row)
    survey_top = None if reading.is_first_edition else survey_monkey_top(texts.at(rows[:_SAMPLE_ROWS]))
    if survey_top is not None and reading.header_row is None:
        top = survey_top
        has_header = True
    body = rows[top + has_header :]
    headings = list(texts.at([rows[top]])[0]) if has_header else [""] * grid.shape[1]

    notes = [f"Passed over {top} row(s) above the table. If that is wrong, set --header-row."] if top else []
    has_choices = has_header and top == survey_top
    if has_choices:
        notes.append(f"Took row {body[0] + 1} for the second line of a survey's header.")
        headings = with_choices(headings, texts.at(body[:1])[0])
        body = body[1:]
    elif has_header and len(body) and not reading.is_first_edition:
        body = _below_subheadings(texts, body, headings, rows[top] + 1, reading, notes)
    if reading.header_row is None and not has_header:
        notes.append("Found no header, so the columns are numbered. If there is one, set --header-row.")
    elif reading.header_row is None and min(len(each.split()) for each in headings) > (
        1 if len(headings) == 1 else LONGEST_NAME
    ):
        notes.append(f"Took {headings[0][:60]!r} for the header. If it is a row, set --header-row 0.")
    if has_header and not has_choices and rows[top] < len(records):
        _refuse_overlong_rows(texts, body, len(records[rows[top]]))
    units = _units(texts, body, headings) if reading.is_first_edition else []
    if strays := sorted({*_repeated_headers(texts, body, headings), *_footers(texts, body), *units}):
        numbers = listing(row + 1 for row in strays)
        notes.append(f"Passed over row {numbers}: {'units, ' * len(units)}a repeated header, a total or a footnote.")
        body = np.setdiff1d(body, strays)

    # A slice copies nothing.
    span = slice(body[0], body[-1] + 1) if len(body) and body[-1] - body[0] < len(body) else body
    has_data = np.asarray(texts.filled[span].any(axis=0))
    used = [place for place, heading in enumerate(headings) if heading or has_data[place]]
    originals = tuple(headings[place] for place in used)
    cells = grid.iloc[:, used].iloc[span].set_axis(unique_names(originals), axis=1).set_axis(body + 1)
    if has_header and (changed := [new for new, old in zip(cells, originals, strict=True) if new != old]):
        notes.append(f"Columns with an empty, repeated or broken name are called {listing(changed)}.")
    return Table(cells, format, tuple(notes), original_names=originals if has_header else None)


def unique_names(headings: Sequence[object]) -> list[str]:
    plain = [" ".join(cell_text(heading).split()) or f"column_{place}" for place, heading in enumerate(headings, 1)]
    names: dict[str, None] = {}
    taken = set(plain)
    for name in plain:
        numbered = (f"{name}_{count}" for count in itertools.count(2))
        names[next(new for new in numbered if new not in taken and new not in names) if name in names else name] = None
    return list(names)


def _top(texts: _Texts, rows: Ints, header_row: int | None) -> tuple[int, bool]:
    """Which of the `rows` the table begins with, and whether that is its header."""
    if header_row is None:
        return top_row(texts.at(rows[:_SAMPLE_ROWS]))
    if header_row and header_row - 1 not in rows[:_SAMPLE_ROWS]:
        raise InputError(f"Row {header_row} is empty or far down, so it cannot be the header. Check --header-row.")
    return int(np.searchsorted(rows, header_row - 1)), header_row > 0


def _below_subheadings(
    texts: _Texts, body: Ints, headings: list[str], header_row: int, reading: Reading, notes: list[str]
) -> Ints:
    found = subheadings(headings, texts.at(body[:_SAMPLE_ROWS]))
    if not found.n_rows or (reading.header_row is not None and not found.is_certain):
        return body
    way_out = "" if found.is_certain else f" If it is a row of data, set --header-row {header_row}."
    notes.append(f"Passed over row {listing(body[: found.n_rows] + 1)}: {found.what}.{way_out}")
    return body[found.n_rows :]


def _refuse_overlong_rows(texts: _Texts, body: Ints, width: int) -> None:
    if len(overlong := body[texts.filled[body, width:].any(axis=1)]):
        raise InputError(
            f"Row {overlong[0] + 1} has more cells than the header's {width}. Put cells that contain the delimiter in "
            "double quotes, give every column a name, or set --delimiter or --header-row."
        )


def _repeated_headers(texts: _Texts, body: Ints, headings: list[str]) -> list[int]:
    if sum(map(bool, headings)) < 2:
        return []
    for place, heading in enumerate(headings):
        if not len(body := body[texts.holds(place, heading)[body]]):
            break
    return list(body)


def _units(texts: _Texts, body: Ints, headings: list[str]) -> list[int]:
    """A row under the header that has only dashes, or names of units above the numbers, as the first edition saw it."""
    if len(body) <= 3 or not any(headings):
        return []
    first, *below = texts.at(body[:21])
    if re.fullmatch("-{2,}", "".join(first)):
        return [int(body[0])]
    numeric = np.vectorize(looks_like_number)(below).mean(axis=0) > 0.8
    written = [place for place, cell in enumerate(first) if cell.casefold() not in GAPS]
    if 2 * numeric[written].sum() <= numeric.sum() or any(map(looks_like_number, first)):
        return []
    # A row of data may have remarks such as "unknown" for numbers. But its values recur, or it has a name of its own.
    if any(texts.holds(place, first[place])[body].sum() > 1 for place in written):
        return []
    is_bare = all(numeric[place] or _BRACKETED.fullmatch(first[place]) for place in written)
    are_short = all(len(cell) <= len("km/h2") or _BRACKETED.fullmatch(cell) for cell in first[numeric])
    return [int(body[0])] if is_bare or (are_short and numeric.sum() > 1) else []


def _footers(texts: _Texts, body: Ints) -> list[int]:
    """Last rows that are a total, or a lone remark under a wide table."""
    footers: list[int] = []
    for count, row in enumerate(body[1:][::-1][:_MOST_FOOTER_ROWS], 1):
        [first, *others] = filter(None, texts.at([row])[0])
        place = int(texts.filled[row].argmax())
        stands_out = not looks_like_number(first) and texts.holds(place, first)[body].sum() == 1
        is_total = _TOTAL.fullmatch(first) and others and all(map(looks_like_number, others))
        is_remark = not others and _is_remark(texts, body, count, place, first)
        if not stands_out or not (is_total or is_remark):
            break
        footers.append(int(row))
    return footers


def _is_remark(texts: _Texts, body: Ints, from_end: int, place: int, text: str) -> bool:
    """A lone text may also be a row with gaps, so it must be set apart, marked, or unlike its column."""
    sample = body[:-from_end][:_SAMPLE_ROWS]
    if np.median(texts.filled[sample].sum(axis=1)) < 3:
        return False
    is_set_apart = np.diff(body[: len(body) - from_end + 1][-_MOST_FOOTER_ROWS:]).max() > np.median(np.diff(body))
    holds_phrases = any(" " in cell and not looks_like_number(cell) for cell in texts.at(sample)[:, place])
    return bool(_FOOTNOTE.match(text)) or (" " in text and (is_set_apart or not holds_phrases))
