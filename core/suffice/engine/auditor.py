"""Runs the audits of one loop: those that the person asks for, and those that an error rate calls for."""

import functools
from collections.abc import Collection

import attrs

from suffice.engine import guarantee
from suffice.engine.arrays import Ints
from suffice.engine.audit import Findings, Freeze, SampleSize, bound_in_words, freeze
from suffice.engine.errors import InputError
from suffice.engine.history import History
from suffice.engine.outcome import outcome
from suffice.engine.state import State
from suffice.engine.values import Step, Verdict

DEFAULT_SAMPLE = 200


@attrs.frozen
class Goal:
    max_error_rate: float | None = None
    confidence_level: float = 0.95


class Auditor:
    """A view of one moment of the history."""

    def __init__(self, state: State, history: History, goal: Goal) -> None:
        self._state, self._last, self._level = state, history.audit, goal.confidence_level
        rate, last = goal.max_error_rate, history.audit
        self.allowed = None if rate is None else guarantee.allowed_errors(rate, state.n_rows)
        self.found: Findings | None = None
        if last is not None and last.freeze.rows is not None:
            self.found = Findings(last, last.freeze.rows, state, self._level)

    @property
    def met(self) -> bool:
        """Whether the error rate that the user allows is shown to hold."""
        return self.allowed is not None and self._frozen_bound <= self.allowed

    @functools.cached_property
    def is_running(self) -> bool:
        found = self.found
        if found is None or not len(found.open_rows()):
            return False
        return found.audit.size is not None or (self.allowed is not None and not self.met and not self._is_hopeless)

    @property
    def was_requested(self) -> bool:
        """Whether an audit is running that the person asked for."""
        return self.is_running and self._last is not None and self._last.size is not None

    def is_due(self) -> bool:
        if self.allowed is None or self.met or self.is_running or self._is_hopeless:
            return False
        return guarantee.time_to_audit(self._state, self._last, self.found, self.allowed, self._level)

    def closing(self) -> list[Freeze | SampleSize]:
        """What the history must record if a hopeless audit ends here."""
        return [SampleSize(self.found.sampled)] if self.found and self._is_hopeless else []

    def new_freeze(self) -> Freeze:
        final, number = self._state.earlier(len(self._state.labelled)), self._last.number + 1 if self._last else 1
        return final.cached(("freeze", number), lambda: freeze(final, outcome(final).estimated_errors, number))

    def requested(self, size: int | None) -> list[Freeze | SampleSize]:
        """What the history must record to start an audit, or to make the present one larger."""
        found = self.found
        if found is not None and (not found.went_on or self.is_running):
            if size is None:
                return [] if found.audit.size or self.is_running else [SampleSize(max(found.sampled, DEFAULT_SAMPLE))]
            return [SampleSize(found.sampled + size)]
        if size == 0:
            return []
        if not len(self._state.labelled):
            raise InputError("There is nothing to audit yet, since no row has a label. Answer some questions first.")
        if not len(self._state.unlabelled):
            return []
        return [self.new_freeze(), SampleSize(DEFAULT_SAMPLE if size is None else size)]

    def step(self, n: int, exclude: Collection[int]) -> Step:
        """The next rows of the audit that is running, or of the one that is due."""
        running = self.found if self.is_running else None
        order = running.open_rows() if running else self.new_freeze().rows
        assert order is not None
        rows = [int(row) for row in order[: n + len(exclude)] if row not in exclude][:n]
        message = "Audit: these rows are a random sample, to check the model's labels."
        if running and running.audit.size is not None:
            message += f" {len(order):,} to go."
        elif running:
            message += f" So far: {self.in_words(self._frozen_bound)}; the goal is {self.allowed:,}."
        return Step(rows, Verdict(False, "audit", message))

    def verdict(self) -> Verdict:
        """The advice on the way to an error rate."""
        if self.met:
            message = f"You can stop: {self.in_words(self._frozen_bound)}."
            return Verdict(True, "error_rate", message, self._frozen_bound, self.allowed)
        message = f"Go on: at most {self.allowed:,} wrong labels are allowed. An audit will follow to show that."
        return Verdict(False, "error_rate", message, self._frozen_bound, self.allowed)

    def settle(self, predicted: Ints) -> tuple[Ints, int | None]:
        """The labels to hand out, and the bound on the wrong ones among them."""
        found = self.found
        if found is None:
            return predicted, None if self.allowed is None else len(self._state.unlabelled)
        adjusted = found.bound(predicted)
        breaks_promise = self.met and self.allowed is not None and adjusted > self.allowed
        if found.went_on and not breaks_promise and not self.is_running:
            return predicted, adjusted
        return found.frozen_labels(predicted), found.bound()

    def in_words(self, bound: int) -> str:
        return bound_in_words(bound, self._state.n_rows, self._level)

    @property
    def _frozen_bound(self) -> int:
        return len(self._state.unlabelled) if self.found is None else self.found.bound()

    @functools.cached_property
    def _is_hopeless(self) -> bool:
        found = self.found
        if found is None or found.audit.size is not None or self.allowed is None or self.met:
            return False
        return guarantee.hopeless(found, self._state, self.allowed, self._level)
