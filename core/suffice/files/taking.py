"""Takes the answers of a filled sheet, or of an export from Label Studio."""

import collections
import contextlib
from collections.abc import Callable
from pathlib import Path

import attrs

from suffice.base.errors import InputError, listing
from suffice.base.progress import remark
from suffice.files.job import FileJob
from suffice.tables.batches import read_batch
from suffice.tables.sheets import Filled
from suffice.targets.base import DoubtfulLabel, Label

_SHEET = "sheet"  # how a sheet's name in the log begins


@attrs.frozen
class Taken:
    """`overruled` has each corrected row with its label before and after. `outdated` rows were left as they are."""

    new: int
    overruled: list[tuple[int, Label, Label]]
    unchanged: int
    outdated: list[int]
    empty: int


def name_of_sheet(path: Path) -> str:
    return f"{_SHEET} {path.resolve()}".encode("utf-8", "replace").decode()


def take_batch(job: FileJob, path: Path, new_classes: bool = False) -> Taken:
    """Take every answer, or else none."""
    filled = read_batch(path)
    rows = job.names.find(each.row_id for each in filled)
    said = _said(job, filled, rows, new_classes)
    with job.transaction():
        is_new, known = _news(job, path), dict(job.labels)
        if fresh := {row: label for row, label in said.items() if is_new(row, label)}:
            job.record(fresh, name_of_sheet(path))
        job.release(rows)
    job.note_odd_labels()
    answers = {row: label for row, label in said.items() if label is not None}
    return Taken(
        new=sum(row in fresh and row not in known for row in answers),
        overruled=[(row, known[row], label) for row, label in answers.items() if row in fresh and row in known],
        unchanged=sum(label == known.get(row) for row, label in answers.items()),
        outdated=[row for row, label in answers.items() if row not in fresh and label != known.get(row)],
        empty=len(set(rows)) - len(said),
    )


def unsaved(job: FileJob, path: Path, filled: list[Filled]) -> int:
    """How many rows of a batch have no label that the job has now, or has taken before."""
    is_new, waiting = _news(job, path), dict[str, bool]()
    for each, row in zip(filled, job.names.find(each.row_id for each in filled), strict=True):
        if (label := each.label) is not None:
            with contextlib.suppress(InputError):
                label = job.target.parse(label, job.classes, insist=True)  # type: ignore[assignment]
            waiting[each.row_id] = waiting.get(each.row_id, True) and (row is None or is_new(row, label))
    return sum(waiting.values())


def _said(job: FileJob, filled: list[Filled], rows: list[int | None], insist: bool) -> dict[int, Label | None]:
    """What the batch says about each row, None for a skip."""
    known, by_row = list(job.classes), collections.defaultdict(list)
    labels: dict[str | None, Label | None] = {None: None}
    # The commonest spelling of a new class comes first, so that a typing error is held against it.
    counts = collections.Counter(each.label for each in filled)
    for each in sorted(filled, key=lambda each: -counts[each.label]):
        if each.label is not None and each.label not in labels:
            labels[each.label] = _parsed(job, each, known, insist)
            known += [] if labels[each.label] in known else [labels[each.label]]
    for each, row in zip(filled, rows, strict=True):
        if each.label is None and not each.skipped:
            continue
        if row is None:
            cause = f"{each.row_id!r} is no row of {job.pile.path}. If it was changed or removed, delete this line."
            raise InputError(f"{each.where}: {cause} Nothing was taken.")
        by_row[row].append((each, labels[each.label]))
    try:
        new = [
            labels[each.label] for each in filled if each.label is not None and labels[each.label] not in job.classes
        ]
        job.target.check_together([] if insist else new, job.n_rows)
    except InputError as error:
        raise InputError(f"{error} Or pass --new-classes. Nothing was taken.") from error
    return {row: label for row, votes in by_row.items() for label in _settled(votes)}


def _parsed(job: FileJob, line: Filled, known: list[Label], insist: bool) -> Label:
    try:
        return job.checked(job.target.parse(line.label or "", known, insist))
    except InputError as error:
        hint = " To take it all the same, pass --new-classes." if isinstance(error, DoubtfulLabel) else ""
        raise InputError(f"{line.where}: {error}{hint} Nothing was taken.") from error


def _settled(votes: list[tuple[Filled, Label | None]]) -> list[Label | None]:
    """The ground truth, or else the majority. Annotations that tie give nothing."""
    given = [(each, label) for each, label in votes if label is not None]
    counts = collections.Counter(label for _, label in [vote for vote in given if vote[0].is_ground_truth] or given)
    if len(counts) <= 1:
        return [next(iter(counts), None)]
    (leader, most), (_, next_most) = counts.most_common(2)
    last, said = given[-1][0], listing(map(repr, counts))
    if most > next_most:
        remark(f"{last.where} has the labels {said}. The majority was taken, which is {leader!r}.")
        return [leader]
    if not last.is_annotation:
        raise InputError(f"{last.where}: This row has the labels {said} equally often. Keep one. Nothing was taken.")
    remark(f"{last.where} is left open: its annotations disagree ({said}). Only the export JSON marks a ground truth.")
    return []


def _news(job: FileJob, path: Path) -> Callable[[int, Label | None], bool]:
    """An old copy of a sheet must not bring back an answer that has been corrected or undone since."""
    lines = [each for each in job.store.lines() if each.kind == "answer" and (each.by or "").startswith(_SHEET)]
    taken = list(zip(job.names.find(each.row_id or "" for each in lines), lines, strict=True))
    ever, name = {(row, line.value) for row, line in taken}, name_of_sheet(path)
    from_this_path = {row: line.value for row, line in taken if line.by == name}
    handed_out = set(job.names.find(row for row, holder in job.store.holds().items() if holder.startswith(_SHEET)))
    labels, skipped = job.labels, set(job.skipped)

    def is_new(row: int, label: Label | None) -> bool:
        if label is None or label == labels.get(row):
            return row not in labels and row not in skipped
        return row in handed_out or (
            from_this_path[row] != label if row in from_this_path else (row, label) not in ever
        )

    return is_new
