"""Finds the header among the first rows of a grid, or that there is none."""

import itertools
import re

import numpy as np

from suffice.base.written_numbers import GAPS, looks_like_number

LONGEST_NAME = 3  # in words; a longer cell reads as a sentence
_LONGEST_HEADING = 7  # in words, unless it is a question
_SHARED_WORDS = 0.65  # a heading names its column in other words than the rows use
_MOST_TITLE_ROWS = 30


def top_row(cells: np.ndarray) -> tuple[int, bool]:
    """The first row below any titles, and whether it is a header. `cells` are stripped texts, with no empty row."""
    filled = cells != ""
    lower = slice(min(len(cells) // 2, _MOST_TITLE_ROWS), None)  # far enough down to be data
    is_number = np.vectorize(looks_like_number, otypes=[bool])(cells)
    is_word = filled & ~is_number & ~np.vectorize(lambda cell: cell.casefold() in GAPS, otypes=[bool])(cells)
    numeric = is_number[lower].sum(axis=0) > 4 * is_word[lower].sum(axis=0)

    # A title fills few of the table's columns, and fewer than a row soon after it does.
    counts = filled.sum(axis=1)
    starts_in_first = filled[:, filled.any(axis=0).argmax()]
    width = max(filled[lower].any(axis=0).sum(), counts[:_MOST_TITLE_ROWS].max())
    is_title = (counts < 0.6 * width) & (starts_in_first | (counts == 1) & (width > 2))
    is_title |= np.array([row[0].startswith("# ") and not row[-1] for row in cells])
    top = int((~is_title).argmax())
    has_words = is_word[:, numeric].any(axis=1)
    is_data = is_number[:, numeric].any(axis=1) & ~has_words
    # Below a wider preamble, the header is the fullest row before the numbers begin.
    above_data = range(top, top + int(is_data[top:].argmax()))
    if len(above_data) <= _MOST_TITLE_ROWS:
        top = max(above_data, key=lambda row: counts[row], default=top)

    row = cells[top]
    below = cells[top + 1 :]
    if has_words[top] or _counts_up(row[numeric], below[:, numeric]):
        return top, True
    return top, not (is_data[top] or _recurs(row, below) or _reads_as_data(row, below))


def _counts_up(row: np.ndarray, below: np.ndarray) -> bool:
    """Headings such as 0, 1, 2 or 2021, 2022, 2023."""

    def in_step(cells: np.ndarray) -> bool:
        digits = all(cell.isdecimal() for cell in cells)
        return digits and all(int(after) - int(before) == 1 for before, after in itertools.pairwise(cells))

    return len(row) >= 2 and in_step(row) and not any(in_step(cells) for cells in below[:5])


def _recurs(row: np.ndarray, below: np.ndarray) -> bool:
    """Whether a row holds values that its columns hold again, as data does and headings do not."""
    same = below == row
    others = ~same.all(axis=1) if len(row) > 1 else np.ones(len(below), dtype=bool)
    return bool(((same & (row != ""))[others].sum(axis=0) >= 2).mean() >= 0.5)


def _reads_as_data(row: np.ndarray, below: np.ndarray) -> bool:
    """Whether each cell is like those under it: a text in their words, a sentence, or a code of their shape."""

    def shape(cell: str) -> str:
        if len(cell.split()) > LONGEST_NAME:
            is_sentence = len(cell.split()) > _LONGEST_HEADING or re.search(r"[.!]$|[,\d]", cell)
            return "a sentence" if is_sentence and not cell.endswith(("?", ":")) else cell
        return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell)) if re.search(r"\d", cell) else cell

    def is_alike(cell: str, column: np.ndarray) -> bool:
        own = shape(cell)
        words = _words(cell)
        others = set(_words(" ".join(column)))
        shares_words = len(words) > 1 and sum(word in others for word in words) >= _SHARED_WORDS * len(words)
        is_usual = (cell in column and cell != "") or 4 * sum(shape(each) == own for each in column) > len(column)
        return is_usual or (shares_words and not cell.endswith(("?", ":")))

    return bool(len(below)) and all(map(is_alike, row, below.T))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
