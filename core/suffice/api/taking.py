"""Takes the answers of a filled sheet, or of an export from Label Studio."""

import collections
from pathlib import Path

import attrs

from suffice.api.file_job import FileJob
from suffice.engine.errors import InputError, listing, unknown
from suffice.engine.history import Entry
from suffice.engine.labels import Label, check_labels
from suffice.engine.spelling import class_meant, doubt_about
from suffice.engine.telling import remark
from suffice.tables.batches import read_batch
from suffice.tables.sheets import ROW, Filled

SHEET = "sheet"  # how the source of an event, or the holder of a row, begins


@attrs.frozen
class Taken:
    """`overruled` has each corrected row with its label before and after. `outdated` rows were left as they are."""

    new: int
    overruled: list[tuple[int, Label, Label]]
    unchanged: int
    outdated: list[int]
    empty: int


def source_of(path: Path) -> str:
    return f"{SHEET} {path.resolve()}".encode("utf-8", "replace").decode()


def take_batch(job: FileJob, path: Path, new_classes: bool = False) -> Taken:
    """Take every answer, or else none."""
    filled = read_batch(path)
    entries = _entries(job, filled, new_classes)
    with job.store.database.writing():
        fresh, known = _not_yet_taken(job, entries, path), dict(job.engine.history.labels)
        if fresh:
            job.record(fresh, source_of(path))
        job.release(row for row in job.names.find(each.row_id for each in filled) if row is not None)
    job.sync()
    remark(*job.loop._notes_on_classes())
    answers, saved = [each for each in entries if each.label is not None], {each.row for each in fresh}
    left = [each for each in answers if each.row not in saved]
    outdated = [each.row for each in left if each.label != known.get(each.row)]
    overruled = [(each.row, known[each.row], each.label) for each in answers if each.row in saved and each.row in known]
    n_rows = len({each.row_id for each in filled})
    return Taken(
        len(answers) - len(left) - len(overruled), overruled, len(left) - len(outdated), outdated, n_rows - len(entries)
    )


def unsaved(job: FileJob, path: Path, filled: list[Filled]) -> int:
    """How many labels of a batch the job has neither now nor taken before."""
    labelled, classes = [each for each in filled if each.label is not None], job.loop.classes
    rows = job.names.find(each.row_id for each in labelled)
    labels = [meant if (meant := class_meant(each.label, classes)) is not None else each.label for each in labelled]
    by_row = collections.defaultdict(list)
    for row, label in zip(rows, labels, strict=True):
        by_row[row].append(label)
    strangers = len(by_row.pop(None, ()))
    # Of several annotations on a row, the job keeps one.
    fresh = _not_yet_taken(
        job, [Entry(row, label) for row, each in by_row.items() if row is not None for label in each], path
    )
    return strangers + sum(
        count == len(by_row[row]) for row, count in collections.Counter(each.row for each in fresh).items()
    )


def _entries(job: FileJob, filled: list[Filled], new_classes: bool) -> list[Entry]:
    classes, by_row = job.loop.classes, collections.defaultdict(list)
    is_closed = bool(job.engine.history.declared) and not new_classes
    # The commonest spelling of a new class comes first, so that a typing error is held against it.
    counts = collections.Counter(each.label for each in filled)
    lines = sorted(
        zip(filled, job.names.find(each.row_id for each in filled), strict=True),
        key=lambda pair: -counts[pair[0].label],
    )
    for each, row in (line for line in lines if line[0].label is not None or line[0].skipped):
        try:
            if row is None:
                raise InputError(f"{each.row_id!r} is no row of {job.source.path}. Was the row or its {ROW} edited?")
            label = None if each.label is None else _class_of(each.label, classes, is_closed, new_classes)
            by_row[row].append((each, label if label is None else job.loop._answer(row, label).label))
        except InputError as error:
            raise InputError(f"{each.where}: {error} Nothing was taken.") from error
    if not new_classes:
        _refuse_measurements(job, [label for votes in by_row.values() for _, label in votes if label is not None])
    place = {id(each): number for number, each in enumerate(filled)}
    settled = (_settled(row, votes) for row, votes in sorted(by_row.items(), key=lambda pair: place[id(pair[1][0][0])]))
    return [entry for entry in settled if entry is not None]


def _class_of(text: str, classes: list[Label], is_closed: bool, new_classes: bool) -> Label:
    """A class that is new joins `classes`."""
    if (meant := class_meant(text, classes)) is not None:
        return meant
    doubt = str(unknown("class", text, classes)) if is_closed else doubt_about(text, classes)
    if doubt and not new_classes:
        raise InputError(f"{doubt} To add it, pass --new-classes.")
    classes.append(text)
    return text


def _refuse_measurements(job: FileJob, labels: list[Label]) -> None:
    try:
        check_labels([label for label in labels if label not in job.loop.classes], job.engine.pool.n_rows)
    except InputError as error:
        raise InputError(f"{error} Or pass --new-classes. Nothing was taken.") from error


def _settled(row: int, votes: list[tuple[Filled, Label | None]]) -> Entry | None:
    """An annotation that is marked as ground truth decides, or else the majority."""
    given = [(each, label) for each, label in votes if label is not None]
    counts = collections.Counter(label for _, label in [vote for vote in given if vote[0].is_ground_truth] or given)
    if len(counts) <= 1:
        return Entry(row, next(iter(counts), None))
    (leader, most), (_, next_most) = counts.most_common(2)
    last, said = given[-1][0], listing(map(repr, counts))
    if most > next_most:
        remark(f"{last.where} has the labels {said}. The majority was taken, which is {leader!r}.")
        return Entry(row, leader)
    if not last.is_annotation:
        raise InputError(f"{last.where}: This row has the labels {said} equally often. Keep one. Nothing was taken.")
    remark(f"{last.where} is left open: its annotations disagree ({said}). Only the export JSON marks a ground truth.")
    return None


def _not_yet_taken(job: FileJob, entries: list[Entry], path: Path) -> list[Entry]:
    """An old copy of a sheet must not bring back an answer that has been corrected or undone since."""
    job.sync()
    history, source = job.engine.history, source_of(path)
    events = [each for each in job.store.events() if each.kind == "answer" and (each.source or "").startswith(SHEET)]
    rows = job.names.find(each.row_id or "" for each in events)
    ever = {(row, each.value) for row, each in zip(rows, events, strict=True)}
    from_this_path = {row: each.value for row, each in zip(rows, events, strict=True) if each.source == source}
    handed_out = set(job.names.find(name for name, holder in job.store.holds().items() if holder.startswith(SHEET)))

    def is_new(entry: Entry) -> bool:
        if entry.label is None:
            return entry.row not in history.labels and entry.row not in history.skipped
        if entry.label == history.labels.get(entry.row):
            return False
        if entry.row in handed_out:
            return True
        return (
            from_this_path[entry.row] != entry.label
            if entry.row in from_this_path
            else (entry.row, entry.label) not in ever
        )

    return list(filter(is_new, entries))
