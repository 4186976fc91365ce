"""From the events to the labels that follow from them."""

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from suffice.base.arrays import read_only
from suffice.engine.audit import Audit
from suffice.engine.events import Answer, Event, Freeze, SampleSize, Skip
from suffice.engine.labels import Correction, Labels
from suffice.engine.setup import Schedule
from suffice.targets.base import Label

_REWRITTEN_ROUNDS = 8  # so few refits are not noticed


@attrs.frozen(eq=False)
class Standing:
    """Where a history stood at one time. `skipped` rows are in the order in which they come back."""

    labels: Labels
    skipped: tuple[int, ...]
    audit: Audit | None


class History:
    """It depends only on the events, so undoing or replaying them leaves no trace. It needs no model."""

    def __init__(self, declared: Sequence[Label], brought: Mapping[int, Label], schedule: Schedule) -> None:
        self._declared, self.brought, self._schedule = tuple(declared), dict(brought), schedule
        self._snapshot: Labels | None = None
        self.replay([])

    def replay(self, events: Iterable[Event]) -> None:
        self.labels = dict(self.brought)
        self.skipped: dict[int, None] = {}
        self._audit: Audit | None = None
        self._recode()
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        match event:
            case Answer(row, label):
                self.skipped.pop(row, None)
                before, self.labels[row] = self.labels.get(row), label
                if before is None:
                    self._append(row, label)
                elif before != label:
                    self._correct(row, label)
            case Skip(row) if row not in self.labels:
                self.skipped.pop(row, None)
                self.skipped[row] = None
                self._audit = self._audit and attrs.evolve(self._audit, skipped=self._audit.skipped | {row})
            case Freeze():
                self._audit = Audit.after(self._audit, event, len(self.labels))
            case SampleSize(size):
                self._audit = self._audit and attrs.evolve(self._audit, size=size)

    @property
    def classes(self) -> tuple[Label, ...]:
        return tuple(self._code_of)

    def standing(self) -> Standing:
        if self._snapshot is None:
            rows, codes = (read_only(line[: self._count].copy()) for line in self._coded)
            sizes = len(self._declared), len(self.brought)
            self._snapshot = Labels(rows, codes, self.classes, *sizes, tuple(self._rounds), self._corrections)
        return Standing(self._snapshot, tuple(self.skipped), self._audit)

    def _correct(self, row: int, label: Label) -> None:
        """A recent answer is rewritten as if it had been right. An old one costs a refit, not every refit since."""
        rows, codes = self._coded[:, : self._count]
        place, recent = int(np.flatnonzero(rows == row)[0]), self._rounds[1:][-_REWRITTEN_ROUNDS:]
        is_old = self._schedule != Schedule() and len(recent) == _REWRITTEN_ROUNDS and place < recent[0]
        if not is_old or label not in self._seen or (codes == codes[place]).sum() == 1:
            self._recode()
            return
        self._corrections += (Correction(place, int(codes[place]), self._count),)
        codes[place], self._snapshot = self._code_of[label], None
        if self._rounds[-1] < self._count:
            self._rounds.append(self._count)

    def _recode(self) -> None:
        self._code_of = {label: code for code, label in enumerate(self._declared)}
        self._coded = np.empty((2, len(self.labels) + 64), dtype=np.intp)
        self._count, self._rounds, self._seen = 0, [len(self.brought)], set[Label]()
        self._corrections: tuple[Correction, ...] = ()
        self._snapshot = None
        for row, label in self.labels.items():
            self._append(row, label)

    def _append(self, row: int, label: Label) -> None:
        if self._count == self._coded.shape[1]:
            self._coded = np.hstack([self._coded, np.empty_like(self._coded)])
        self._coded[:, self._count] = row, self._code_of.setdefault(label, len(self._code_of))
        self._count, self._snapshot = self._count + 1, None
        is_due = label not in self._seen or self._count >= self._schedule.next_refit(self._rounds[-1])
        self._seen.add(label)
        if is_due and self._count > len(self.brought):
            self._rounds.append(self._count)
