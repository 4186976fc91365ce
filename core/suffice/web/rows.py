"""Rows as the page shows them. The page names a row by its id."""

import io
import itertools
from typing import Any

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.tables.images import open_image

_LONGEST_CELL = 20_000
_LONGEST_BRIEF_CELL = 600
_MOST_BRIEF_CELLS = 30
_LONGEST_SIDE = 1_400
_THUMBNAIL_SIDE = 320
_HISTORY_PAGE = 100


def position(job: FileJob, row_id: str) -> int:
    [row] = job.row_ids.find([row_id])
    if row is None:
        raise InputError("This row is not in the file. Reload the page.")
    return row


def shown(job: FileJob, row: int, briefly: bool = False) -> dict[str, Any]:
    source_file = job.source_file
    longest = _LONGEST_BRIEF_CELL if briefly else _LONGEST_CELL
    whole = source_file.cells(row)
    cells = [
        {"name": name, "text": text if len(text) <= longest else f"{text[:longest]} [cut short]"}
        for place, (name, text) in enumerate(whole.items())
        if not briefly or place < _MOST_BRIEF_CELLS or name in source_file.images
    ]
    images = _images(job, row)
    cells = [cell | {"image": images[cell["name"]]} if cell["name"] in images else cell for cell in cells]
    is_cut = len(cells) < len(whole) or any(len(text) > longest for text in whole.values())
    return {"id": job.row_ids.of(row), "number": job.source_file.number(row), "cells": cells, "is_cut": is_cut}


def _images(job: FileJob, row: int) -> dict[str, str]:
    """Their addresses, by column."""
    columns = enumerate(job.source_file.images.items())
    return {name: f"image/{job.row_ids.of(row)}/{place}" for place, (name, paths) in columns if paths[row]}


def image(job: FileJob, row: int, column: int, is_small: bool) -> bytes:
    """A request names a row, never a file, and gets pixels, never the file's own bytes."""
    columns = list(job.source_file.images.values())
    path = columns[column][row] if column < len(columns) else None
    if path is None:
        raise InputError("This row has no such image.")
    picture = io.BytesIO()
    open_image(path, _THUMBNAIL_SIDE if is_small else _LONGEST_SIDE).save(picture, "JPEG", quality=90)
    return picture.getvalue()


def history_page(job: FileJob, person: str, sees_all: bool, before: int | None = None) -> dict[str, Any]:
    """A person's answers and skips, or all: the newest first, with those that were corrected or undone marked."""
    with job.transaction():
        steps = list(job.steps(None if sees_all else person))[::-1]
        lines = job.store.lines(kinds=["answer", "skip"])
    authors = {line.id: job.author_of(line) for line in lines}
    terms = job.roster.terms
    # Votes stand side by side, and a later skip from elsewhere leaves an answer standing.
    slots = {key: (row, None if terms(authors[key]).trusted else authors[key]) for key, row, _ in steps}
    latest = {slots[key]: key for key in slots} | {slots[key]: key for key, _, label in steps if label is not None}
    states = {key: "current" if latest[slot] == key else "changed" for key, slot in slots.items()}
    events = (event for event in reversed(lines) if sees_all or authors[event.id] == person)
    page = list(itertools.islice((each for each in events if before is None or each.id < before), _HISTORY_PAGE + 1))

    def entry(event: Any, row: int | None) -> dict[str, Any]:
        by = authors[event.id]
        label = None if event.value is None else job.target.show(job.label_in(event.value, event.named_at))
        step = {"event": event.id, "time": event.time, "label": label, "by": by}
        if row is None:  # what the log has kept of a row may hold its guess
            return step | {"state": "current", "id": None, "preview": event.preview if sees_all else ""}
        is_replaceable = by == person or (terms(by).trusted and terms(person).trusted)
        return step | {
            "state": states.get(event.id, "undone"),
            "id": job.row_ids.of(row),
            "number": job.source_file.number(row),
            "preview": job.source_file.preview(row),
            "image": next(iter(_images(job, row).values()), None),
            "is_replaceable": is_replaceable,
            "seen": event.id if is_replaceable else job.answer_on(row, person)[0],
        }

    found = job.row_ids.find(event.row_id or "" for event in page)
    entries = [entry(event, row) for event, row in zip(page, found, strict=True)]
    return {"entries": entries[:_HISTORY_PAGE], "more": len(entries) > _HISTORY_PAGE}
