"""Finds the table in a grid of cells: past titles, empty rows and columns, and footers."""

import itertools
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from suffice.engine.errors import InputError, listing
from suffice.tables.numbers import GAPS, looks_like_number
from suffice.tables.table import Reading, Table, cell_text, column_texts

_SAMPLE_ROWS = 200
_MOST_FOOTER_ROWS = 5
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt(ergebnis)?|totaal|totale)\s*:?", re.IGNORECASE)


def table_from_grid(grid: pd.DataFrame, format: str, reading: Reading, records: Sequence[Sequence[str]] = ()) -> Table:
    """`records` are the first rows as a text file splits them, which shows how many cells each really has."""
    grid = grid.set_axis(pd.RangeIndex(1, len(grid) + 1))
    texts = pd.DataFrame({place: column_texts(column).str.strip() for place, column in grid.items()})
    filled = (texts != "").astype(bool)
    texts = texts[filled.any(axis=1)]
    if texts.empty:
        raise InputError("The table is empty: the file holds nothing.")
    header, first = _header_and_first_row(texts.iloc[:_SAMPLE_ROWS], reading.header_row)

    notes = []
    if titles := int((texts.index < (header or first)).sum()):
        notes.append(f"Passed over {titles} row(s) above the table. If that is wrong, set --header-row.")
    if header is None and reading.header_row is None:
        notes.append("Found no header, so the columns are numbered. If there is one, set --header-row.")
    body = texts.loc[first:]
    headings = [""] * grid.shape[1] if header is None else [str(cell) for cell in texts.loc[header]]
    if header is not None and header <= len(records):
        _refuse_overlong_rows(body, len(records[header - 1]))
    if strays := _repeated_headers(body, headings) + _footers(body, filled) + _units(body, headings):
        notes.append(f"Passed over row {listing(sorted(strays))}: units, a repeated header, a total or a footnote.")
        body = body.drop(index=strays)

    has_data = filled.loc[body.index].any()
    used = [place for place, heading in enumerate(headings) if heading or has_data.iloc[place]]
    originals = tuple(headings[place] for place in used)
    cells = grid.loc[body.index].iloc[:, used].set_axis(unique_names(originals), axis=1)
    if header is not None and (changed := [new for new, old in zip(cells, originals, strict=True) if new != old]):
        notes.append(f"Columns with an empty, repeated or broken name are called {listing(changed)}.")
    return Table(cells, format, tuple(notes), original_names=originals if header else None)


def unique_names(headings: Sequence[object]) -> list[str]:
    plain = [" ".join(cell_text(heading).split()) or f"column_{place}" for place, heading in enumerate(headings, 1)]
    names: dict[str, None] = {}
    taken = set(plain)
    for name in plain:
        numbered = (f"{name}_{count}" for count in itertools.count(2))
        names[next(new for new in numbered if new not in taken and new not in names) if name in names else name] = None
    return list(names)


def _header_and_first_row(sample: pd.DataFrame, header_row: int | None) -> tuple[int | None, int]:
    if header_row == 0:
        return None, int(sample.index[0])
    if header_row is not None:
        if header_row not in sample.index:
            raise InputError(f"Row {header_row} is empty or far down, so it cannot be the header. Check --header-row.")
        return header_row, header_row + 1

    cells = sample.to_numpy(dtype=object)
    filled = cells != ""
    lower = slice(min(len(cells) // 2, 30), None)  # far enough down to be data
    in_use = filled[lower].any(axis=0)
    is_number = np.vectorize(looks_like_number, otypes=[bool])(cells)
    is_word = filled & ~is_number & ~np.vectorize(lambda cell: cell.casefold() in GAPS, otypes=[bool])(cells)
    numeric = is_number[lower].sum(axis=0) > 4 * is_word[lower].sum(axis=0)

    # A title fills few of the table's columns, and fewer than a row soon after it does.
    counts = filled.sum(axis=1)
    starts_in_first = filled[:, filled.any(axis=0).argmax()]
    width = max(in_use.sum(), counts[:30].max())
    is_title = (counts < 0.6 * width) & (starts_in_first | (counts == 1) & (width > 2))
    is_title |= np.array([row[0].startswith("# ") and not row[-1] for row in cells])
    top = int((~is_title).argmax())
    has_words = is_word[:, numeric].any(axis=1)
    is_data = is_number[:, numeric].any(axis=1) & ~has_words
    # Below a wider preamble, the header is the fullest row before the numbers begin.
    above_data = range(top, top + int(is_data[top:].argmax()))
    if len(above_data) <= 30:
        top = max(above_data, key=lambda row: counts[row], default=top)

    if numeric.any():
        is_header = bool(has_words[top]) or _counts_up(cells[top, numeric], cells[top + 1 :, numeric])
        is_header |= not is_data[top] and not _recurs(cells, top)
    else:
        is_header = not _recurs(cells, top)
    number = int(sample.index[top])
    return (number, number + 1) if is_header else (None, number)


def _counts_up(row: np.ndarray, below: np.ndarray) -> bool:
    """Headings such as 0, 1, 2 or 2021, 2022, 2023."""

    def in_step(cells: np.ndarray) -> bool:
        digits = all(cell.isdecimal() for cell in cells)
        return digits and all(int(after) - int(before) == 1 for before, after in itertools.pairwise(cells))

    return len(row) >= 2 and in_step(row) and not any(in_step(cells) for cells in below[:5])


def _recurs(cells: np.ndarray, top: int) -> bool:
    """Whether a row holds values that its columns hold again, as data does and headings do not."""
    same = (cells[top + 1 :] == cells[top]) & (cells[top] != "")
    others = ~(cells[top + 1 :] == cells[top]).all(axis=1)
    return bool((same[others].sum(axis=0) >= 2).mean() >= 0.5)


def _refuse_overlong_rows(body: pd.DataFrame, width: int) -> None:
    overlong = body.index[(body.iloc[:, width:] != "").any(axis=1)]
    if len(overlong):
        raise InputError(
            f"Row {overlong[0]} has more cells than the header's {width}. Put cells that contain the delimiter in "
            "double quotes, give every column a name, or set --delimiter or --header-row."
        )


def _repeated_headers(body: pd.DataFrame, headings: list[str]) -> list[int]:
    if sum(map(bool, headings)) < 2:
        return []
    for place, heading in enumerate(headings):
        body = body[body.iloc[:, place] == heading]
    return list(body.index)


def _units(body: pd.DataFrame, headings: list[str]) -> list[int]:
    """A row under the header that has only dashes, or words and no number in the columns that hold numbers."""
    if len(body) <= 3:
        return []
    if any(headings) and re.fullmatch("-{2,}", "".join(body.iloc[0])):
        return [int(body.index[0])]
    numeric = np.vectorize(looks_like_number)(body.iloc[1:21].to_numpy(dtype=object)).mean(axis=0) > 0.8
    first = [cell for cell in body.iloc[0][numeric] if cell.casefold() not in GAPS]
    is_units = any(headings) and 2 * len(first) > numeric.sum() > 1 and not any(map(looks_like_number, first))
    return [int(body.index[0])] if is_units else []


def _footers(body: pd.DataFrame, filled: pd.DataFrame) -> list[int]:
    """Last rows that are a total, or a lone remark under a wide table."""
    typical = filled.loc[body.index[:_SAMPLE_ROWS]].sum(axis=1).median()
    footers = []
    for number in body.index[1:][::-1][:_MOST_FOOTER_ROWS]:
        cells = [cell for cell in body.loc[number] if cell]
        column = body.iloc[:, int(filled.loc[number].to_numpy().argmax())]
        stands_out = not looks_like_number(cells[0]) and int((column == cells[0]).sum()) == 1
        is_total = _TOTAL.fullmatch(cells[0]) and len(cells) > 1 and all(map(looks_like_number, cells[1:]))
        is_remark = len(cells) == 1 and typical >= 3 and (" " in cells[0] or not any(map(str.isalnum, cells[0])))
        if not stands_out or not (is_total or is_remark):
            break
        footers.append(int(number))
    return footers
