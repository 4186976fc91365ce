"""Everything that the person did, and the answers that follow from it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import attrs
import numpy as np

from suffice.engine.answers import Answers, Correction
from suffice.engine.arrays import read_only
from suffice.engine.audit import Audit, Freeze, SampleSize
from suffice.engine.labels import Label
from suffice.engine.setup import Schedule

_REWRITTEN_ROUNDS = 8  # so few refits are not noticed


@attrs.frozen
class Entry:
    """An answer, or a skip if the label is None. A second answer on a row corrects the first."""

    row: int
    label: Label | None


Record: TypeAlias = Entry | Freeze | SampleSize


class History:
    """The answers depend only on the records, so undoing or replaying them leaves no trace."""

    def __init__(self, declared: Sequence[Label], given: Mapping[int, Label], schedule: Schedule) -> None:
        self.declared = tuple(declared)
        self.given = dict(given)
        self._schedule = schedule
        self.replace([])

    def replace(self, records: Sequence[Record]) -> None:
        self.records: list[Record] = []
        self.labels = dict(self.given)
        self.skipped: dict[int, None] = {}
        self.audit: Audit | None = None
        self._recode()
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        before = self.labels.get(record.row) if isinstance(record, Entry) else None
        self.records.append(record)
        self._apply(record)
        if not isinstance(record, Entry) or record.label is None:
            return
        if before is None:
            self._append(record.row, record.label)
        elif before != record.label:
            self._correct(record.row, record.label)

    @property
    def entries(self) -> list[Entry]:
        return [record for record in self.records if isinstance(record, Entry)]

    @property
    def questions(self) -> int:
        return len(self.labels) - len(self.given)

    @property
    def classes(self) -> tuple[Label, ...]:
        return tuple(self._code_of)

    def answers(self) -> Answers:
        count = len(self.labels)
        rows, codes = (read_only(line[:count].copy()) for line in self._coded)
        return Answers(
            rows, codes, self.classes, len(self.declared), len(self.given), tuple(self._rounds), self._corrections
        )

    def _apply(self, record: Record) -> None:
        if isinstance(record, Freeze):
            self.audit = Audit(record, self.audit.number + 1 if self.audit else 1, len(self.labels))
        elif isinstance(record, SampleSize):
            if self.audit is not None:
                self.audit.size = record.size
        elif record.label is not None:
            self.skipped.pop(record.row, None)
            self.labels[record.row] = record.label
        elif record.row not in self.labels:
            self.skipped.pop(record.row, None)  # to the back of the queue
            self.skipped[record.row] = None
            if self.audit is not None:
                self.audit.skipped.add(record.row)

    def _correct(self, row: int, label: Label) -> None:
        """A recent answer is rewritten as if it had been right. An old one costs a refit, not every refit since."""
        rows, codes = self._coded[:, : self._count]
        place = int(np.flatnonzero(rows == row)[0])
        is_old = (
            self._schedule != Schedule()
            and len(self._rounds) > _REWRITTEN_ROUNDS
            and place < self._rounds[-_REWRITTEN_ROUNDS]
        )
        keeps_the_classes = label in self._seen and (codes == codes[place]).sum() > 1
        if not (is_old and keeps_the_classes):
            self._recode()
            return
        self._corrections += (Correction(place, int(codes[place]), self._count),)
        codes[place] = self._code_of[label]
        if self._rounds[-1] < self._count:
            self._rounds.append(self._count)

    def _recode(self) -> None:
        self._corrections: tuple[Correction, ...] = ()
        self._code_of = {label: code for code, label in enumerate(self.declared)}
        self._coded = np.empty((2, len(self.labels) + 64), dtype=np.intp)
        self._count = 0
        self._seen: set[Label] = set()
        self._rounds = [len(self.given)]
        for row, label in self.labels.items():
            self._append(row, label)

    def _append(self, row: int, label: Label) -> None:
        if self._count == self._coded.shape[1]:
            self._coded = np.hstack([self._coded, np.empty_like(self._coded)])
        self._coded[:, self._count] = row, self._code_of.setdefault(label, len(self._code_of))
        self._count += 1
        due = label not in self._seen or self._count >= self._schedule.next_refit(self._rounds[-1])
        self._seen.add(label)
        if due and self._count > len(self.given):
            self._rounds.append(self._count)
