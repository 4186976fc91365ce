"""An audit: the model's labels are frozen, and a blind random sample of them is checked."""

from __future__ import annotations

import functools

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Ints
from suffice.engine.bounds import risk_of_audit, upper_bound
from suffice.engine.events import Freeze
from suffice.engine.state import State
from suffice.targets.base import Target


@attrs.frozen(eq=False)
class Audit:
    """The latest audit as the history has it."""

    freeze: Freeze
    number: int
    labels_before: int
    size: int | None = None
    skipped: frozenset[int] = frozenset()


class Findings:
    """What the answers so far say about an audit's frozen labels.

    The sample is the longest stretch at the start of the random order in which every row has been dealt with.
    So it is random whatever else the person chooses to label, and a skipped row in it counts as wrong.
    """

    def __init__(self, audit: Audit, rows: Ints, state: State, target: Target, confidence_level: float) -> None:
        self.audit, self.rows, self._state = audit, rows, state
        self.risk = risk_of_audit(audit.number, confidence_level)
        code_of = {label: code for code, label in enumerate(state.classes)}
        self._frozen = np.array([code_of.get(label, UNKNOWN) for label in audit.freeze.classes])[audit.freeze.codes]
        answers = state.labels[rows]
        self._answered = answers != UNKNOWN
        self._open = ~self._answered & ~np.isin(rows, list(audit.skipped))
        self.sampled = int(self._open.argmax()) if self._open.any() else len(rows)
        mistaken = ~self._answered | target.differ(answers, self._frozen)
        self.wrong = int(mistaken[: self.sampled].sum())
        self._corrected = int((mistaken & self._answered).sum())

    @functools.cached_property
    def went_on(self) -> bool:
        """Whether rows outside the sample have been answered since the labels were frozen."""
        sample = self.rows[: max(self.sampled, self.audit.size or 0)]
        return not np.isin(self._state.labelled[self.audit.labels_before :], sample).all()

    def open_rows(self) -> Ints:
        """The rows of the sample that still need an answer, in order."""
        return np.asarray(self.rows[: self.audit.size][self._open[: self.audit.size]])

    def frozen_labels(self, others: Ints) -> Ints:
        """The frozen labels, and `others` on the rows that have none."""
        labels = others.copy()
        labels[self.rows] = np.where(self._frozen == UNKNOWN, others[self.rows], self._frozen)
        return labels

    def bound(self, labels: Ints | None = None) -> int:
        """At most so many labels are wrong. Each label that is not a frozen one counts as wrong."""
        unknown, covered = len(self._state.unlabelled), ~self._answered & (self._frozen != UNKNOWN)
        vouched_for = covered if labels is None else covered & (labels[self.rows] == self._frozen)
        return max(0, min(unknown, self._most_wrong - self._corrected + unknown - int(vouched_for.sum())))

    @functools.cached_property
    def _most_wrong(self) -> int:
        return upper_bound(len(self.rows), self.sampled, self.wrong, self.risk)


def bound_in_words(bound: int, n_rows: int, confidence_level: float) -> str:
    noun = "label" if bound == 1 else "labels"
    share = np.ceil(1000 * bound / n_rows - 1e-9) / 10  # a bound is never rounded down
    confidence = f"with {100 * confidence_level:g}% confidence"
    return f"at most {bound:,} wrong {noun} ({share:.1f}%), {confidence}, counting differences from the answers given"
