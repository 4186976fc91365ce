"""The sheets that a job has handed out. Each is an event, so that its lines are read as they were meant then."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import attrs

from suffice.files.job import SHEET, FileJob
from suffice.storage.store import Line

_HOLD_SECONDS = 7 * 24 * 3600


@attrs.frozen
class Handout:
    """`seen` is where the log stood. `by` is None where the job does not know whom the sheet was for."""

    seen: int
    rows: frozenset[int | None] = frozenset()
    seat: str | None = None
    by: str | None = None
    is_prompted: bool = False


def name_of_sheet(path: Path) -> str:
    return f"{SHEET} {path.resolve()}".encode("utf-8", "replace").decode()


def hand_out(job: FileJob, path: Path, rows: Sequence[int], by: str, seen: int, is_prompted: bool = False) -> None:
    value = {"rows": [job.names.of(row) for row in rows], "by": by, "is_prompted": is_prompted, "seen": seen}
    with job.transaction():
        job.store.append([Line("sheet", value=value, seat=name_of_sheet(path))])
        job.hold(name_of_sheet(path), rows, _HOLD_SECONDS)


def all_handouts(job: FileJob) -> list[Handout]:
    with job.store.explaining_damage():
        return [_handout(job, line) for line in job.store.lines(kinds=["sheet"])]


def handouts_of(job: FileJob, path: Path, rows: Sequence[int | None], names: set[str]) -> list[list[Handout]]:
    """For each line of a sheet, those that fit best. The latest comes first.

    A file may have been renamed, cut short or joined with another, so its rows tell.
    """
    listed, seat = set(rows) - {None}, name_of_sheet(path)

    def likeness(handout: Handout) -> tuple[float, bool, int]:
        overlap = len(handout.rows & listed) / len(handout.rows | listed | {None})
        return overlap, handout.by in names, handout.seen if handout.seat == seat else -1

    best: dict[int | None, list[Handout]] = {}
    ranked = sorted(((likeness(each), each) for each in all_handouts(job)), key=lambda pair: (pair[0], pair[1].seen))
    for _, equals in itertools.groupby(ranked, key=lambda pair: pair[0]):
        handouts = [handout for _, handout in equals][::-1]
        covered = listed.intersection(row for handout in handouts for row in handout.rows)
        best |= {row: [handout for handout in handouts if row in handout.rows] for row in covered}
    return [best.get(row, []) for row in rows]


def _handout(job: FileJob, line: Line) -> Handout:
    rows = frozenset(job.names.find(line.value["rows"]))
    return Handout(line.value["seen"], rows, line.seat, line.value.get("by"), line.value.get("is_prompted", False))
