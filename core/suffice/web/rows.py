"""Rows as the page shows them. The page names a row by its id."""

import io
import itertools
from typing import Any

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.tables.images import open_image

_LONGEST_CELL = 20_000
_LONGEST_BRIEF_CELL, _MOST_BRIEF_CELLS = 600, 30
_LONGEST_SIDE, _THUMBNAIL_SIDE = 1_400, 320
_HISTORY_PAGE = 100


def position(job: FileJob, row_id: str) -> int:
    [row] = job.names.find([row_id])
    if row is None:
        raise InputError("This row is not in the file. Reload the page.")
    return row


def shown(job: FileJob, row: int, briefly: bool = False) -> dict[str, Any]:
    pile, longest = job.pile, _LONGEST_BRIEF_CELL if briefly else _LONGEST_CELL
    cells = [
        {"name": name, "text": text if len(text) <= longest else f"{text[:longest]} [cut short]"}
        for place, (name, text) in enumerate(pile.cells(row).items())
        if not briefly or place < _MOST_BRIEF_CELLS or name in pile.images
    ]
    for cell in cells:
        if pile.images.get(cell["name"], {row: None})[row]:
            cell["image"] = f"image/{job.names.of(row)}/{list(pile.images).index(cell['name'])}"
    return {"id": job.names.of(row), "number": job.pile.number(row), "cells": cells}


def image(job: FileJob, row: int, column: int, is_small: bool) -> bytes:
    """A request names a row, never a file, and gets pixels, never the file's own bytes."""
    columns = list(job.pile.images.values())
    path = columns[column][row] if column < len(columns) else None
    if path is None:
        raise InputError("This row has no such image.")
    picture = io.BytesIO()
    open_image(path, _THUMBNAIL_SIDE if is_small else _LONGEST_SIDE).save(picture, "JPEG", quality=90)
    return picture.getvalue()


def history_page(job: FileJob, by: str | None, before: int | None = None) -> dict[str, Any]:
    """One labeller's answers and skips, or all: the newest first, with those that were corrected or undone marked."""
    with job.transaction():
        steps = list(job.steps(by))[::-1]
    # A later skip from elsewhere leaves an answer standing.
    latest = {row: key for key, row, _ in steps} | {row: key for key, row, label in steps if label is not None}
    states = {key: "current" if latest[row] == key else "changed" for key, row, _ in steps}
    lines = job.store.lines(kinds=["answer", "skip"])
    events = (event for event in reversed(lines) if by in (None, job.author_of(event)))
    page = list(itertools.islice((each for each in events if before is None or each.id < before), _HISTORY_PAGE + 1))
    entries = [
        {
            "event": event.id,
            "time": event.time,
            "label": None if event.value is None else job.target.show(job.label_in(event.value, event.named_at)),
            "by": job.author_of(event),
            "state": "current" if row is None else states.get(event.id, "undone"),
            "id": None if row is None else event.row_id,
            "number": None if row is None else job.pile.number(row),
            # What the log has kept of a row may hold its guess.
            "preview": job.pile.preview(row) if row is not None else event.preview if by is None else "",
        }
        for event, row in zip(page, job.names.find(event.row_id or "" for event in page), strict=True)
    ]
    return {"entries": entries[:_HISTORY_PAGE], "more": len(entries) > _HISTORY_PAGE}
