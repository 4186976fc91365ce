"""An audit: the model's labels are frozen, and a blind random sample of them is checked."""

from __future__ import annotations

import functools

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Bools, Floats, Ints
from suffice.base.errors import listing
from suffice.engine.betting import most_wrong
from suffice.engine.bounds import upper_bound
from suffice.engine.events import Freeze
from suffice.engine.state import State
from suffice.engine.totals import largest_sum

_FIRST_SHARE = 0.6  # of an audit without a plan; a person who asks for one often asks for another


@attrs.frozen
class AuditStatus:
    """What an audit policy knows. The facts on the latest audit are 0 if there is none, or if it has lapsed.

    Attributes:
        allowed: How many wrong labels the user allows.
        risk_left: The failure probability that all audits from the next one on may still use.
        risk: That which the latest audit uses.
        frozen: How many labels it covers.
        sampled: How many of those it has checked.
        wrong: How many of those were wrong.
        wrong_left: How many wrong labels its sample suggests among those not checked.
        labels_before: How many rows were known when it began.
    """

    allowed: int
    risk_left: float
    risk: float = 0.0
    frozen: int = 0
    sampled: int = 0
    wrong: int = 0
    wrong_left: float = 0.0
    labels_before: int = 0


@attrs.frozen(eq=False)
class Audit:
    """The latest audit as the history has it."""

    freeze: Freeze
    number: int
    labels_before: int
    answers_before: int  # with the votes
    share: float  # of the failure probability that the confidence level allows for all audits together
    share_left: float
    size: int | None = None
    skipped: frozenset[int] = frozenset()
    prompted: frozenset[int] = frozenset()

    @staticmethod
    def after(last: Audit | None, freeze: Freeze, labels_before: int, answers_before: int) -> Audit:
        number, left = (1, 1.0) if last is None else (last.number + 1, last.share_left)
        part = freeze.plan.share if freeze.plan else _FIRST_SHARE if number == 1 else 1 / number
        return Audit(freeze, number, labels_before, answers_before, part * left, (1 - part) * left)


class Findings:
    """What the answers so far say about an audit's frozen labels.

    The sample is the longest stretch at the start of the random order in which every row has been dealt with.
    So it is random whatever else the person chooses to label, and a skipped row in it counts as wrong.
    So does a row whose answer was not blind. Votes count for nothing.
    """

    def __init__(self, audit: Audit, rows: Ints, state: State, since: Ints, confidence_level: float) -> None:
        """`since` has the row of each answer that came after the labels were frozen."""
        self.audit, self.rows, self._state, self._since = audit, rows, state, since
        self.risk = audit.share * (1 - confidence_level)
        code_of = {label: code for code, label in enumerate(state.classes)}
        now = np.array([code_of.get(label, UNKNOWN) for label in audit.freeze.classes])
        self._frozen = now[audit.freeze.codes] if len(now) else audit.freeze.codes
        answers = state.settled[rows]
        self._answered = answers != UNKNOWN
        self._open = ~self._answered & ~np.isin(rows, list(audit.skipped))
        self.sampled = int(self._open.argmax()) if self._open.any() else len(rows)
        mistaken = ~self._answered | state.differ(answers, self._frozen)
        self._were_wrong = (mistaken | np.isin(rows, list(audit.prompted)))[: self.sampled]
        self.wrong = int(self._were_wrong.sum())
        self._corrected = int((mistaken & self._answered).sum())

    @functools.cached_property
    def went_on(self) -> bool:
        """Whether rows outside the sample have been answered since the labels were frozen."""
        sample = self.rows[: max(self.sampled, self.audit.size or 0)]
        return not np.isin(self._since, sample).all()

    @property
    def wrong_left(self) -> float:
        """An estimate: each error that was found stands for those like it that had not been drawn yet."""
        return float(self.stands_for[self._were_wrong].sum())

    @functools.cached_property
    def stands_for(self) -> Floats:
        """For each row of the sample, how many like it have not been drawn."""
        drawn = self._rates[: self.sampled]
        elapsed = (1 / (self._rates[self.sampled :].sum() + np.cumsum(drawn[::-1]))).sum()
        return np.asarray(1 / np.expm1(np.minimum(drawn * elapsed, 50)))

    @functools.cached_property
    def _rates(self) -> Floats:
        return np.ones(len(self.rows)) if self.audit.freeze.plan is None else self.audit.freeze.plan.rates

    def sample(self) -> tuple[Ints, Ints, Floats]:
        """The blind answers in the sample, the labels that were frozen for them, and how many rows each stands for."""
        places = np.flatnonzero(self._is_blind)
        return self._state.settled[self.rows[places]], self._frozen[places], self.stands_for[places]

    def count_of(self, code: int) -> tuple[int, int]:
        """The fewest and the most rows of the pool that are of a class. Each end takes half of the risk."""
        (outside, frozen), n = self._tallies, self.sampled
        is_so, is_frozen = self._state.settled[self.rows[:n]] == code, self._frozen[:n] == code
        counted, n_in = outside[code] + frozen[code], frozen[code] - int(is_frozen.sum())
        n_out = len(self.rows) - n - n_in
        # A row without a blind answer is taken to be whatever widens the interval.
        gained = (is_so | ~self._is_blind).astype(float) - is_frozen
        lost = is_frozen.astype(float) - (is_so & self._is_blind)
        most_gained = largest_sum(self._rates, gained, range(-n_in, n_out + 1), self.risk / 2)
        most_lost = largest_sum(self._rates, lost, range(-n_out, n_in + 1), self.risk / 2)
        return counted - most_lost, counted + most_gained + outside[UNKNOWN]

    @functools.cached_property
    def _tallies(self) -> tuple[list[int], list[int]]:
        """By code, the rows that the audit does not cover and those that it does. The last entry counts -1."""
        size = self._state.n_classes + 1
        outside, frozen = np.delete(self._state.settled, self.rows) % size, self._frozen % size
        return np.bincount(outside, minlength=size).tolist(), np.bincount(frozen, minlength=size).tolist()

    @functools.cached_property
    def _is_blind(self) -> Bools:
        return np.asarray(self._answered & ~np.isin(self.rows, list(self.audit.prompted)))[: self.sampled]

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
        unknown, covered = len(self._state.unsettled), ~self._answered & (self._frozen != UNKNOWN)
        vouched_for = covered if labels is None else covered & (labels[self.rows] == self._frozen)
        return max(0, min(unknown, self._most_wrong - self._corrected + unknown - int(vouched_for.sum())))

    @functools.cached_property
    def _most_wrong(self) -> int:
        if (plan := self.audit.freeze.plan) is not None:
            return most_wrong(plan, self._were_wrong, self.risk)
        return upper_bound(len(self.rows), self.sampled, self.wrong, self.risk)


def bound_in_words(bound: int, n_rows: int, confidence_level: float, trusted: list[str]) -> str:
    noun = "label" if bound == 1 else "labels"
    share = np.ceil(1000 * bound / n_rows - 1e-9) / 10  # a bound is never rounded down
    confidence = f"with {100 * confidence_level:g}% confidence"
    whose = f"of {listing(name or 'an unnamed labeller' for name in trusted)}" if any(trusted) else "given"
    return f"at most {bound:,} wrong {noun} ({share:.1f}%), {confidence}, counting differences from the answers {whose}"
