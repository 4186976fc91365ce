"""A label for every row."""

import functools

import attrs
import numpy as np
from numpy.typing import NDArray

from suffice.base.arrays import UNKNOWN, Bools, Floats, Ints
from suffice.engine.interval import error_interval
from suffice.engine.state import State

SOURCES = ("model", "copy", "votes", "given")


@attrs.frozen(eq=False)
class Outcome:
    """`codes` are -1 while no class is known. `error_cost` is in units of the mean price of an error."""

    codes: Ints
    known: Bools
    copied: Bools
    voted: Bools
    confidence: Floats
    estimated_errors: float
    error_cost: float
    error_bound: int | None
    _error_factors: Floats | None

    @functools.cached_property
    def sources(self) -> NDArray[np.int8]:
        """Places in `SOURCES`."""
        return np.asarray(self.copied + np.int8(2) * self.voted + np.int8(3) * self.known)

    @functools.cached_property
    def error_interval(self) -> tuple[int, int]:
        unknown = int((~self.known).sum())
        return error_interval(
            self.estimated_errors, self._error_factors, unknown if self.error_bound is None else self.error_bound
        )


def outcome(state: State, predicted: Ints | None = None, bound: int | None = None) -> Outcome:
    """The answers, and elsewhere the state's decisions or the labels in `predicted`."""
    known = state.settled != UNKNOWN
    codes = np.where(known, state.settled, state.decisions() if predicted is None else predicted)
    probabilities = state.probabilities()
    confidence = np.where(known, 1.0, probabilities[np.arange(state.n_rows), codes])
    if not state.classes:
        codes, confidence = np.full_like(codes, UNKNOWN), np.zeros_like(confidence)

    matrix = state.costs.matrix
    risk = 1 - confidence if matrix is None else ~known * (probabilities * matrix.T[codes]).sum(axis=1)
    answered_as = state.copy_groups[state.labelled] * state.n_classes + state.answers
    copied = (state.labels == UNKNOWN) & np.isin(state.copy_groups * state.n_classes + codes, answered_as)
    estimate = min(float((1 - confidence).sum()), np.inf if bound is None else float(bound))
    voted, harm = ~known & (state.labels != UNKNOWN), state.costs.harm(np.arange(state.n_rows), risk)
    return Outcome(codes, known, copied, voted, confidence, estimate, harm, bound, state.error_factors)
