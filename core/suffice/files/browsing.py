"""Finds the rows that the owner wants to review."""

import functools
import re

import attrs
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.compute

from suffice.api.listing import Listing
from suffice.base.arrays import Bools, Ints
from suffice.files.job import FileJob
from suffice.files.pile import Pile
from suffice.tables.table import column_texts
from suffice.targets.base import Label

PAGE_SIZE = 48  # it fills a grid of 2, 3, 4 or 6 columns
NO_NAME = "(no name)"


@attrs.frozen
class Query:
    """An empty text matches every row."""

    least_doubt: float = 0.0
    page: int = 0
    search: str = ""
    label: str = ""
    source: str = ""
    labeller: str = ""
    disputed: bool = False
    in_file_order: bool = False


@attrs.frozen
class Line:
    row: int
    label: str | None
    source: str
    doubt: float
    votes: list[tuple[str, str]]  # who said what
    seen: int  # the answer that the owner's mend would replace


@attrs.frozen
class Page:
    lines: list[Line]
    start: int
    total: int
    labellers: list[str]
    is_blind: bool


class Browser:
    def __init__(self, pile: Pile) -> None:
        self._pile, self._found = pile, functools.lru_cache(4)(self._containing)

    def page(self, job: FileJob, listing: Listing, query: Query) -> Page:
        rows = np.flatnonzero(self._matches(job, listing, query))
        start = min(query.page, max(0, len(rows) - 1) // PAGE_SIZE) * PAGE_SIZE
        ordered = rows if query.in_file_order else _lowest(rows, listing.outcome.confidence[rows], start + PAGE_SIZE)
        shown = ordered[start : start + PAGE_SIZE]
        votes = listing.votes_on(shown)
        lines = [
            _line(job, listing, row, label, votes[row])
            for row, label in zip(shown.tolist(), listing.labels(shown), strict=True)
        ]
        names = [*job.labellers, *listing.voters, *([""] if job.questions_of("") else [])]
        return Page(lines, start, len(rows), [name or NO_NAME for name in dict.fromkeys(names)], listing.is_blind)

    def _matches(self, job: FileJob, listing: Listing, query: Query) -> Bools:
        matches = 1 - listing.outcome.confidence >= query.least_doubt
        if listing.is_blind:
            matches &= listing.outcome.known
        if query.label:
            matches &= listing.has_class(query.label)
        if query.source:
            matches &= listing.has_source(query.source)
        if query.disputed:
            matches &= listing.is_disputed
        if query.labeller:
            name, is_theirs = "" if query.labeller == NO_NAME else query.labeller, np.zeros_like(matches)
            is_theirs[job.rows_answered_by(name)] = is_theirs[listing.rows_voted_on_by(name)] = True
            matches &= is_theirs
        return matches & self._found(query.search.strip()) if query.search else matches

    def _containing(self, text: str) -> Bools:
        pile, found = self._pile, np.zeros(len(self._pile.table.cells), dtype=bool)
        is_numeric = bool(re.fullmatch(r"[-+\d.,:/ ]+", text))
        for name, column in pile.table.cells.items():
            values = pile.values.frame.get(name)
            if column.dtype.kind in "iuf":  # spelling out a million numbers would take seconds
                number = pd.to_numeric(text.replace(",", "."), errors="coerce")
                found |= column.to_numpy(dtype=float, na_value=np.nan) == number
            elif is_numeric or values is None or values.dtype.kind != "f":
                texts = pyarrow.array(column_texts(column))
                found |= np.asarray(pyarrow.compute.match_substring(texts, text, ignore_case=not is_numeric))
        return found


def _lowest(rows: Ints, confidence: np.ndarray, n: int) -> Ints:
    """At least the first `n`, in an order that is the same for every `n`."""
    if len(rows) > n:
        edge = np.partition(confidence, n)[n]
        leads = np.r_[np.flatnonzero(confidence < edge), np.flatnonzero(confidence == edge)[:n]]
        rows, confidence = rows[leads], confidence[leads]
    return rows[np.lexsort((rows, confidence))]


def _line(job: FileJob, listing: Listing, row: int, label: Label, votes: list[tuple[str, Label]]) -> Line:
    """An answer counts at once, though the listing may be older."""
    with job.reading():
        _, answer, _, by = job.answer_on(row)
        seen = job.answer_on(row, job.owner)[0]
    said = [(name or NO_NAME, job.target.show(each)) for name, each in (*votes, *([(by, answer)] if by else []))]
    if answer is not None:
        return Line(row, job.target.show(answer), "given", 0.0, said, seen)
    shown = job.target.show(job.label_in(label, listing.event_id)) if job.has_evidence and not pd.isna(label) else None
    return Line(row, shown, listing.source(row), float(1 - listing.outcome.confidence[row]), said, seen)
