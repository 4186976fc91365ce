"""Takes the answers of a filled sheet, or of an export from Label Studio."""

import collections
import contextlib
import functools
from collections.abc import Callable
from pathlib import Path

import attrs

from suffice.api.job import Reply
from suffice.base.errors import InputError, listing
from suffice.base.progress import remark
from suffice.files.job import FileJob
from suffice.tables.batches import read_batch
from suffice.tables.sheets import BY, Filled
from suffice.targets.base import DoubtfulLabel, Label

HOLD_SECONDS = 7 * 24 * 3600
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


def take_batch(job: FileJob, path: Path, person: str | None = None, new_classes: bool = False) -> Taken:
    """Take every answer, or else none. `person` gave those that the batch does not sign."""
    filled = _under_present_names(job, read_batch(path))
    rows = job.names.find(each.row_id for each in filled)
    said = _said(job, _signed(job, filled, person), rows, new_classes)
    with job.transaction():
        is_new = _news(job, path)
        answers = [(each, job.said(each.row, each.by), is_new(each)) for each in said if each.label is not None]
        if fresh := [each for each in said if is_new(each)]:
            job.record(fresh, name_of_sheet(path))
        job.release(rows)
    job.note_odd_labels()
    return Taken(
        new=sum(is_taken and before is None for _, before, is_taken in answers),
        overruled=[
            (each.row, before, each.label) for each, before, is_taken in answers if is_taken and before is not None
        ],
        unchanged=sum(each.label == before for each, before, _ in answers),
        outdated=[each.row for each, before, is_taken in answers if not is_taken and each.label != before],
        empty=len(set(rows) - {each.row for each in said}),
    )


def unsaved(job: FileJob, path: Path, filled: list[Filled]) -> int:
    """How many rows of a batch have no label that the job has now, or has taken before."""
    is_new, waiting = _news(job, path), dict[tuple[str, str | None], bool]()
    filled = _under_present_names(job, filled)
    for each, row in zip(_signed(job, filled, None), job.names.find(each.row_id for each in filled), strict=True):
        if (label := each.label) is not None:
            with contextlib.suppress(InputError):
                label = job.target.parse(label, job.classes, insist=True)  # type: ignore[assignment]
            # A sheet that bears no name may have been taken under any.
            names = [each.by] if each.by else ["", *job.labellers]
            is_waiting = row is None or all(is_new(Reply(row, label, name)) for name in names)
            key = each.row_id, _voice(job, each.by)
            waiting[key] = waiting.get(key, True) and is_waiting
    return sum(waiting.values())


def _under_present_names(job: FileJob, filled: list[Filled]) -> list[Filled]:
    """A sheet offers the classes as they were called when it went out."""

    def renamed(line: Filled) -> Filled:
        written_after = job.store.last_event_before_hold(line.row_id, HOLD_SECONDS)
        label = line.label if written_after is None else renames.now(line.label, written_after)
        return attrs.evolve(line, label=str(renames.typed(label, classes)))

    renames, classes = job.renames, job.classes
    return [renamed(line) if renames.log and line.label is not None else line for line in filled]


def _signed(job: FileJob, filled: list[Filled], person: str | None) -> list[Filled]:
    """Label Studio's own names count only where they matter, which is where answers are votes."""
    given, names = job.labeller(person), dict[str, str]()
    for each in filled:
        if not each.by or (each.is_annotation and (given or job.roster.trusts_strangers)):
            continue
        name = names.setdefault(each.by.casefold(), job.labeller(each.by))
        if given and name.casefold() != given.casefold():
            raise InputError(
                f"{each.where} is signed {each.by!r}, but --as says {given!r}. Leave --as out, or change the column "
                f"{BY}. Nothing was taken."
            )
    return [attrs.evolve(each, by=given or names.get(each.by.casefold(), "")) for each in filled]


def _voice(job: FileJob, name: str) -> str | None:
    """Answers in one voice correct each other. Those who are trusted all speak in the same."""
    return None if job.roster.terms(name).trusted else name


def _said(job: FileJob, filled: list[Filled], rows: list[int | None], insist: bool) -> list[Reply]:
    """What the batch says about each row in each voice."""
    known, by_voice = list(job.classes), collections.defaultdict(list)
    labels: dict[str | None, Label | None] = {None: None}
    # The commonest spelling of a new class comes first, so that a typing error is held against it.
    counts = collections.Counter(each.label for each in filled)
    for each in sorted(filled, key=lambda each: -counts[each.label]):
        if each.label is not None and each.label not in labels:
            labels[each.label] = _parsed(job, each, known, insist)
            known += [] if labels[each.label] in known or not job.has_classes else [labels[each.label]]
    for each, row in zip(filled, rows, strict=True):
        if each.label is None and not each.skipped:
            continue
        if row is None:
            cause = f"{each.row_id!r} is no row of {job.pile.path}. If it was changed or removed, delete this line."
            raise InputError(f"{each.where}: {cause} Nothing was taken.")
        by_voice[row, _voice(job, each.by)].append((each, labels[each.label]))
    try:
        new = [
            labels[each.label] for each in filled if each.label is not None and labels[each.label] not in job.classes
        ]
        job.target.check_together([] if insist else new, job.n_rows)
    except InputError as error:
        raise InputError(f"{error} Or pass --new-classes. Nothing was taken.") from error
    return [
        Reply(row, label, next(each.by for each, own in lines if own == label), is_prompted=lines[0][0].is_prompted)
        for (row, _), lines in by_voice.items()
        for label in _settled(lines)
    ]


def _parsed(job: FileJob, line: Filled, known: list[Label], insist: bool) -> Label:
    try:
        if not job.has_classes:
            _note_if_far_off(job, line)
        return job.checked(job.target.parse(line.label or "", known, insist or not job.has_classes))
    except InputError as error:
        hint = " To take it all the same, pass --new-classes." if isinstance(error, DoubtfulLabel) else ""
        raise InputError(f"{line.where}: {error}{hint} Nothing was taken.") from error


def _note_if_far_off(job: FileJob, line: Filled) -> None:
    try:
        job.parse(line.label or "")
    except DoubtfulLabel as doubt:
        remark(f"{line.where}: {doubt} If that is a slip, correct the sheet and give it again.")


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


def _news(job: FileJob, path: Path) -> Callable[[Reply], bool]:
    """An old copy of a sheet must not bring back an answer that has been corrected or undone since."""
    lines = [each for each in job.store.lines() if each.kind == "answer" and (each.seat or "").startswith(_SHEET)]
    rows = job.names.find(each.row_id or "" for each in lines)
    taken = [((row, _voice(job, line.labeller)), line) for row, line in zip(rows, lines, strict=True)]
    ever, name = {(key, job.label_in(line.value, line.id)) for key, line in taken}, name_of_sheet(path)
    from_this_path = {key: job.label_in(line.value, line.id) for key, line in taken if line.seat == name}
    handed_out = set(job.names.find(row for row, holder in job.store.holds().items() if holder.startswith(_SHEET)))
    declined = functools.cache(lambda by: set(job.declined(by)))

    def is_new(reply: Reply) -> bool:
        row, label, key = reply.row, reply.label, (reply.row, _voice(job, reply.by))
        if label is None or label == job.said(row, reply.by):
            return not job.has_answered(row, reply.by) and row not in declined(reply.by)
        return row in handed_out or (
            from_this_path[key] != label if key in from_this_path else (key, label) not in ever
        )

    return is_new
