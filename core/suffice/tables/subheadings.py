"""The rows under a header that still describe the columns: a survey's questions, or units."""

import itertools
import re
from collections.abc import Sequence

import attrs
import numpy as np

from suffice.base.written_numbers import GAPS, looks_like_number
from suffice.tables.dates import ANY_DATE, CLOCK

_MOST_TITLE_ROWS = 30
_MOSTLY = 0.8
_QUESTIONS = "the questions of a survey"
_MOMENT = re.compile(f"{ANY_DATE}|{CLOCK}")
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")  # Qualtrics
_QUALTRICS_OWN = {"responseid", "responseset", "externaldatareference"}  # once under the names V1, V2 and so on
_PLAIN_ANSWERS = ("Response", "Open-Ended Response")  # SurveyMonkey, under a question that has one column
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_SYMBOL = (
    r"(?:[kMGcdmnu\u00b5\u03bc]?(?:m|g|s|l|L|W|Wh|J|V|A|N|Pa|Hz|mol|bar|B|Eq|IU|U|Ohm|Ω|cal)|hPa|h|hr|min|sec|d|yr|y|t|ha|K|C|F"
    r"|°\s?[CF]?|deg\s?[CF]?|%|‰|[$€£¥]|USD|EUR|GBP|CHF|ppm|ppb|rpm|bpm|mmHg|dB|psi|mph|ft|in|lbs?|oz|mi|px|pcs|UTC"
    r"|(?i:(?:year|month|week|day|hour|minute|second|degree|count|point|euro|dollar|gram|met(?:er|re)|lit(?:er|re))s?"
    r"|percent|jahre|tage|stück|anzahl))(?:\^?-?[1-3]|[²³])?"
)
_UNIT = re.compile(
    rf"(?:\w+/)?{_SYMBOL}(?:(?:\s?[/·*]\s?| per | ){_SYMBOL})*(?:/\w+)?|(?i:[ymdhs]{{2,4}}(?:[-/.: ][ymdhs]{{2,4}})+)"
)
_NO_UNIT = frozenset({"unit", "units", "einheit", "text", "string", "name", "id", "class", "category", "label", "date"})


@attrs.frozen
class Subheadings:
    """`is_certain` unless a row of data might look the same."""

    n_rows: int
    what: str = ""
    is_certain: bool = True


def survey_monkey_top(cells: np.ndarray) -> int | None:
    """Its header is empty over all but the first column of a question, and so could pass for a title."""
    tops = range(min(len(cells) - 1, _MOST_TITLE_ROWS))
    return next((top for top in tops if _are_choices(cells[top], cells[top + 1], cells[top + 2 :])), None)


def with_choices(headings: Sequence[str], choices: Sequence[str]) -> list[str]:
    """A name for each column of SurveyMonkey's two rows."""
    names = []
    question = ""
    for heading, choice in zip(headings, choices, strict=True):
        question = heading or question
        names.append(heading if choice in ("", *_PLAIN_ANSWERS) else f"{question} - {choice}")
    return names


def subheadings(headings: Sequence[str], rows: np.ndarray) -> Subheadings:
    """`rows` are the first under the header, as stripped texts."""
    for place, row in enumerate(rows[:2]):
        if 2 * sum(bool(_IMPORT_ID.match(cell)) for cell in row) > sum(map(bool, row)):
            return Subheadings(place + 1, "the questions and ids of a survey")
    if len(rows) < 2:
        return Subheadings(0)
    if _restates(headings, rows[0]) > 1 and not any(map(_is_value, rows[0])):
        return Subheadings(1, _QUESTIONS)
    # A column that someone has added, and filled from top to bottom with one value, tells nothing.
    varies = (rows != rows[0]).any(axis=0)
    headings = list(itertools.compress(headings, varies))
    first = rows[0, varies]
    below = rows[1:, varies]
    if re.fullmatch("-{2,}" if len(rows[0]) == 1 else "-+", "".join(first)):
        return Subheadings(1, "a rule under the header")
    written = [place for place, cell in enumerate(first) if cell.casefold() not in GAPS]
    if any(_is_value(first[place]) and first[place] != "1" for place in written):  # 1 is the unit of a ratio
        return Subheadings(0)
    if any(first[place] in below[:, place] for place in written if first[place] != "1"):
        return Subheadings(0)
    typed = [place for place in written if _holds_values(below[:, place])]
    if _are_units(first, written, typed):
        return Subheadings(1, "units", any(_is_unit(first[place]) for place in typed))
    return _questions(headings, first, below, typed)


def _are_choices(headings: np.ndarray, row: np.ndarray, below: np.ndarray) -> bool:
    """Under the columns that every response fills, such as its id, that row is empty."""
    if not set(_PLAIN_ANSWERS) & set(row) and "respondentid" not in map(_letters, headings):
        return False
    own = [name for place, name in enumerate(headings) if name and not row[place] and all(below[:, place])]
    if "respondentid" in map(_letters, own):
        has_further_choices = any(name == "" and cell for name, cell in zip(headings, row, strict=True))
        return has_further_choices or not any(map(_is_value, row))
    plain = (place for place, cell in enumerate(row) if cell in _PLAIN_ANSWERS and headings[place])
    is_header = bool(own) and not any(map(looks_like_number, headings))
    return is_header and any(row[place] not in below[:, place] for place in plain)


def _are_units(row: np.ndarray, written: list[int], typed: list[int]) -> bool:
    """A row of data may have remarks such as "unknown" for its numbers, but then it has more to say."""
    n_units = sum(_is_unit(row[place]) for place in typed)
    others = [row[place] for place in written if place not in typed]
    if not others:
        return n_units > 0 or len({row[place] for place in typed} - {"1"}) > 1
    are_empty_words = all(_is_unit(cell) or cell.casefold().rstrip(":") in _NO_UNIT for cell in others)
    return n_units > 0 and (are_empty_words or (n_units > 1 and 2 * n_units > len(typed)))


def _questions(headings: Sequence[str], row: np.ndarray, below: np.ndarray, typed: list[int]) -> Subheadings:
    """Qualtrics' older form and its workbooks have no row of ids, and people delete it from the others."""
    if (typed and _restates(headings, row)) or _QUALTRICS_OWN & set(map(_letters, row)):
        return Subheadings(1, _QUESTIONS)
    if not all(cell for cell, name in zip(row, headings, strict=True) if name):
        return Subheadings(0)
    asked = [place for place, cell in enumerate(row) if _is_question(cell, below[:, place])]
    are_codes = [bool(re.fullmatch(r"(?i:q|v|qid)\d+[\w.]*", name)) for name in headings if name]
    are_worded = sum(are_codes) > 1 and typed and all(len(row[place].split()) > 1 for place in typed)
    is_likely = len(asked) > 1 or set(asked) & set(typed) or (are_worded and (asked or len(typed) > 1))
    return Subheadings(1 if is_likely else 0, _QUESTIONS, is_certain=False)


def _restates(headings: Sequence[str], row: np.ndarray) -> int:
    """How many cells say their column's name again, unless the row is the header once more."""
    if list(row) == list(headings):
        return 0
    pairs = zip(map(_letters, row), map(_letters, headings), strict=True)
    return sum(bool(cell) and cell == name for cell, name in pairs)


def _is_question(cell: str, column: np.ndarray) -> bool:
    """Above cells that are none."""
    return (
        " " in cell
        and cell.endswith(("?", ":"))
        and not any(each.endswith(("?", ":")) for each in column if each != "?")
    )


def _holds_values(column: np.ndarray) -> bool:
    present = [cell for cell in column if cell.casefold() not in GAPS]
    return bool(present) and sum(map(_is_value, present)) > _MOSTLY * len(present)


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or bool(_MOMENT.fullmatch(cell))


def _is_unit(cell: str) -> bool:
    return bool(_BRACKETED.fullmatch(cell) or _UNIT.fullmatch(cell))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
