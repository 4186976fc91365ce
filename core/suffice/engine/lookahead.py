"""The one look-ahead: an expectation over the answers that a candidate could get."""

from collections.abc import Callable, Iterator

import attrs
import numpy as np

from suffice.base.arrays import Bools, Floats, Ints
from suffice.base.errors import InputError
from suffice.base.progress import progress
from suffice.engine.protocols import State, View
from suffice.engine.values import Outputs
from suffice.fits import LookingAhead, WithVariance, offers

# Numbers in one expanded block of futures: 16 MB, so that a few temporaries still fit in little memory.
_BLOCK_SIZE = 2_000_000
# Refits for one question; past this even the quickest classifier needs minutes for each.
MAX_REFITS = 20_000
_SLOW_REFITS = 1_000
# Outputs computed for one question; past this even rank-one futures need minutes for each.
MAX_OUTPUTS = 10_000_000_000


@attrs.frozen(eq=False)
class Future:
    """A block of futures: in the b-th of them, `rows[b]` has been given `label`.

    Attributes:
        rows: The candidates of this block.
        label: The class code that each is imagined to get.
        view: The classifier's outputs afterwards, of shape `(len(rows), n_rows, n_classes)`.
    """

    rows: Ints
    label: int
    view: View


def look_ahead(
    state: State, candidates: Ints, measure: Callable[[Future], Floats], chances: Floats | None = None
) -> Floats:
    """For each candidate, the expected value of `measure` after its answer.

    It uses the fit's `what_if` if there is one, and otherwise refits.

    Args:
        state: The present.
        candidates: The rows to look ahead from.
        measure: Gives one number for each future in a block.
        chances: The probability of each answer for every row of the pool; `state.probabilities()` by default.
    """
    _refuse_if_endless(state, len(candidates))
    chances = state.probabilities() if chances is None else chances
    expected = np.zeros(len(candidates))
    step = max(1, _BLOCK_SIZE // (state.n_rows * state.n_classes))
    if not offers(state.fit, LookingAhead):
        step = min(step, 16)  # so that the progress bar moves
    for start in progress(range(0, len(candidates), step), "Looking ahead"):
        rows = candidates[start : start + step]
        for future in _futures(state, rows, chances[rows].max(axis=0) > 0):
            values = measure(future)
            if np.shape(values) != rows.shape:
                raise ValueError(f"a measure must give one number a future, shape {rows.shape}, not {np.shape(values)}")
            expected[start : start + step] += chances[rows, future.label] * values
    return expected


def _futures(state: State, rows: Ints, possible: Bools) -> Iterator[Future]:
    fit = state.fit
    views: list[View | None] = list(fit.what_if(rows)) if offers(fit, LookingAhead) else [None] * state.n_classes
    for label in range(state.n_classes):
        # Let go of each view after use, since it may have expanded.
        view = views[label]
        views[label] = None
        if possible[label]:
            yield Future(rows, label, view or _refitted(state, rows, label))


def _refitted(state: State, rows: Ints, label: int) -> View:
    answers = np.append(state.answers, label)
    fits = [state.imagine(np.append(state.labelled, row), answers).fit for row in rows]
    variances = [fit.variance for fit in fits if offers(fit, WithVariance)]
    return Outputs(np.array([fit.scores for fit in fits]), np.array(variances) if variances else None)


def _refuse_if_endless(state: State, n_candidates: int) -> None:
    allowed = MAX_OUTPUTS // (state.n_rows * state.n_classes**2)
    work = "compute every row's outputs"
    if not offers(state.fit, LookingAhead):
        allowed = min(allowed, MAX_REFITS // state.n_classes)
        work = "refit the classifier"
        if n_candidates * state.n_classes > _SLOW_REFITS and n_candidates <= allowed:
            state.note(
                "This look-ahead refits the classifier for every candidate. If that is slow, set candidates = 50."
            )
    if n_candidates > max(1, allowed):
        raise InputError(
            f"This look-ahead would {work} {n_candidates * state.n_classes:,} times for each question, which "
            f"cannot finish in reasonable time. Set candidates = {max(1, min(50, allowed))} in the config to "
            "score a sample of the rows, or choose a utility that does not look ahead."
        )
